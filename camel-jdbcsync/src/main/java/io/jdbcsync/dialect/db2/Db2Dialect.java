package io.jdbcsync.dialect.db2;

import io.jdbcsync.data.Failure;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Values;
import io.jdbcsync.dialect.ColumnMapping;
import io.jdbcsync.dialect.Ddl;
import io.jdbcsync.dialect.Declared;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Login;
import io.jdbcsync.dialect.MergeWriter;
import io.jdbcsync.dialect.Types;
import io.jdbcsync.dialect.Writer;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** IBM Db2 for Linux, UNIX and Windows, from 11.1. */
public class Db2Dialect extends Dialect {
    @Override
    public List<String> names() {
        return List.of("db2");
    }

    @Override
    public void prepare(Login login) {
        login.driver("com.ibm.db2:jcc", "com.ibm.db2.jcc.DB2Driver").prefer("loginTimeout", login.seconds());
    }

    /** Its properties follow the database's name after a colon. */
    @Override
    public String address(String url) {
        return super.address(url.replaceFirst(":\\w+=.*", ""));
    }

    @Override
    public Failure failure(SQLException e) {
        // A batch's own error says only that there are others.
        SQLException cause =
                e instanceof BatchUpdateException && e.getNextException() != null ? e.getNextException() : e;
        return "57033".equals(cause.getSQLState()) ? Failure.TRANSIENT : super.failure(cause);
    }

    @Override
    public String chance(String share) {
        return "RAND() < " + share;
    }

    @Override
    public String holdingRow(String query) {
        return query + " WITH RS USE AND KEEP SHARE LOCKS";
    }

    @Override
    public String savepoint(String name) {
        return super.savepoint(name) + " ON ROLLBACK RETAIN CURSORS";
    }

    @Override
    public Types types() {
        return new Types(this) {
            @Override
            public Type of(String typeName, int jdbcType, long size, int scale) {
                if (typeName.matches("DECFLOAT|(VAR)?GRAPHIC|(DB)?CLOB|BLOB") && size > 0) {
                    return of(typeName + "(" + size + ")");
                }
                return typeName.endsWith("FOR BIT DATA")
                        ? of("VARBINARY(" + size + ")")
                        : typeName.matches("TIME|DECFLOAT") ? of(typeName) : super.of(typeName, jdbcType, size, scale);
            }

            @Override
            protected Type meaning(Declared type) {
                return switch (type.name()) {
                    case "graphic", "vargraphic" ->
                        Type.text(type.size())
                                .with(Type.Trait.FIXED, type.name().equals("graphic"));
                    case "dbclob" -> Type.text(0).with(Type.Trait.UNORDERED);
                    default -> super.meaning(type);
                };
            }

            @Override
            protected String declare(Type type, boolean key) {
                long length = type.textLength();
                return switch (type.kind()) {
                    case DECIMAL ->
                        type.size() == 0 || type.size() > 31 ? "DECFLOAT(34)" : decimal("DECIMAL", type, 31, 31, "");
                    case BINARY ->
                        length > 0 && length <= 1000
                                ? "VARBINARY(" + length + ")"
                                : key ? "VARBINARY(500)" : "BLOB(1G)";
                    // Its TIME has no fraction, and no timestamp has a zone.
                    case TIME -> type.scale() > 0 || type.is(Type.Trait.DURATION) ? "VARCHAR(20)" : "TIME";
                    case TIMESTAMP, INSTANT, ZONED -> "TIMESTAMP(" + type.scale() + ")";
                    // Lengths count bytes.
                    case TEXT, BITS, INTERVAL, UUID, JSON, XML, OTHER ->
                        length > 0 && length <= 255
                                ? "VARCHAR(" + 4 * length + ")"
                                : key ? "VARCHAR(1000)" : "CLOB(1G)";
                    default -> super.declare(type, key);
                };
            }

            @Override
            public ColumnMapping mapping(Type type) {
                ColumnMapping standard = super.mapping(type);
                // The driver would pass times through the JVM's zone.
                return switch (type.kind()) {
                    case DATE -> standard.asText().selecting("CHAR(%s, ISO)");
                    case TIME -> standard.asText().selecting("CHAR(%s, JIS)");
                    case TIMESTAMP ->
                        standard.asText()
                                .selecting("VARCHAR_FORMAT(%s, 'YYYY-MM-DD HH24:MI:SS.FF" + Math.max(type.scale(), 9)
                                        + "')")
                                .getting((row, at) -> timestamp(type, row.getString(at)))
                                .placing("CAST(CAST(? AS VARCHAR(32)) AS " + type.declaration() + ")");
                    case BINARY -> standard.spelling(hex -> "BX" + text(hex));
                    default ->
                        type.declaration().startsWith("DECFLOAT")
                                ? standard.refusingDigits(
                                        Declared.parse(type.declaration()).sizeOr(34))
                                : standard;
                };
            }
        };
    }

    static @Nullable Object timestamp(Type type, @Nullable String text) {
        if (text != null
                && text.length() > "2000-01-01 00:00:00.123456789".length()
                && !text.matches(".*\\.\\d{9}0+")) {
            throw new SyncException(text + " is finer than a nanosecond; read it as text with a query");
        }
        return text == null ? null : Values.parse(type, text);
    }

    @Override
    public Ddl ddl() {
        return new Ddl(this) {
            /** TRUNCATE must be the first statement of its transaction. */
            @Override
            public String truncate(Table table) {
                return "DELETE FROM " + only(table);
            }
        };
    }

    @Override
    public Writer writer() {
        return new MergeWriter(this, MergeWriter.VALUES);
    }
}
