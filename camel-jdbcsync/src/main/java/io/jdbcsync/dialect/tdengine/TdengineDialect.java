package io.jdbcsync.dialect.tdengine;

import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Values;
import io.jdbcsync.dialect.Catalog;
import io.jdbcsync.dialect.ColumnMapping;
import io.jdbcsync.dialect.Declared;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Login;
import io.jdbcsync.dialect.QueriedCatalog;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.dialect.Types;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** TDengine 3, as a source. A table's first column is its timestamp, by which it is cut. */
public class TdengineDialect extends Dialect {
    // That driver's getTimestamp shifts by its timezone property.
    private boolean webSocket;

    @Override
    public List<String> names() {
        return List.of("tdengine");
    }

    @Override
    public List<String> schemes() {
        return List.of("taos", "taos-ws", "taos-rs");
    }

    @Override
    public void prepare(Login login) {
        String scheme = login.url().toUpperCase(Locale.ROOT);
        webSocket = scheme.startsWith("JDBC:TAOS-WS:");
        login.driver(
                "com.taosdata.jdbc:taos-jdbcdriver",
                scheme.startsWith("JDBC:TAOS-WS:")
                        ? "com.taosdata.jdbc.ws.WebSocketDriver"
                        : scheme.startsWith("JDBC:TAOS-RS:")
                                ? "com.taosdata.jdbc.rs.RestfulDriver"
                                : "com.taosdata.jdbc.TSDBDriver");
    }

    @Override
    public boolean lacks(Lack capability) {
        return capability == Lack.WRITING;
    }

    @Override
    public String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    @Override
    public boolean escapesWithBackslash() {
        return true;
    }

    @Override
    public String rowAt(String query, long offset) {
        return limit(query, offset);
    }

    @Override
    public String remainder(String whole, long divisor) {
        return "ABS(" + whole + " % " + divisor + ")";
    }

    @Override
    public Types types() {
        return new Types(this) {
            @Override
            public Type of(String typeName, int jdbcType, long size, int scale) {
                return of(typeName);
            }

            @Override
            protected Type meaning(Declared type) {
                return switch (type.firstWord()) {
                    case "geometry" -> Type.binary(0).with(Type.Trait.UNORDERED);
                    case "bool" -> Type.of(Kind.BOOLEAN);
                    case "float" -> Type.of(Kind.FLOAT);
                    case "binary", "nchar", "varchar" -> Type.text(0);
                    case "timestamp" -> Type.of(Kind.INSTANT);
                    default ->
                        type.name().endsWith("unsigned")
                                ? (type.firstWord().equals("bigint") ? Type.decimal(20, 0) : Type.integer(64))
                                : super.meaning(type);
                };
            }

            @Override
            public ColumnMapping mapping(Type type) {
                return type.kind() != Kind.INSTANT
                        ? super.mapping(type)
                        : super.mapping(type)
                                .getting((row, at) -> row.getTimestamp(at) == null
                                        ? null
                                        : Values.normal(
                                                webSocket
                                                        ? row.getObject(at, Instant.class)
                                                        : row.getTimestamp(at).toInstant()))
                                .spelling(moment -> text(moment.replace(' ', 'T') + "Z"));
            }
        };
    }

    @Override
    public Catalog catalog() {
        return new QueriedCatalog(this) {
            @Override
            public TableName here(Session session) throws SQLException {
                return new TableName("", session.text("SELECT DATABASE()"), "");
            }

            @Override
            public boolean databasesAreSchemas() {
                return true;
            }

            @Override
            public List<String> schemas(Session session, String database) throws SQLException {
                return session.texts("SELECT name FROM information_schema.ins_databases");
            }

            /** A subtable's rows come with its supertable's. */
            @Override
            public List<Entry> tables(Session session, TableName place) throws SQLException {
                String within = " WHERE db_name = " + text(place.schema());
                List<Entry> all = new ArrayList<>(session.query(
                        "SELECT stable_name FROM information_schema.ins_stables" + within,
                        row -> new Entry(place.sibling(row.getString(1)), false, null)));
                all.addAll(session.query(
                        "SELECT table_name, stable_name FROM information_schema.ins_tables" + within,
                        row -> new Entry(
                                place.sibling(row.getString(1)),
                                false,
                                row.getString(2) == null ? null : place.sibling(row.getString(2)))));
                return all;
            }

            /** Not a key, since a supertable repeats it. */
            @Override
            public @Nullable String naturalCut(Table table) {
                return table.columns().get(0).type().kind() == Kind.INSTANT
                        ? table.columnNames().get(0)
                        : null;
            }
        };
    }
}
