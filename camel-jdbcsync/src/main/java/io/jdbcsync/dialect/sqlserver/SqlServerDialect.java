package io.jdbcsync.dialect.sqlserver;

import static java.util.stream.Collectors.joining;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Index;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.Catalog;
import io.jdbcsync.dialect.Ddl;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Login;
import io.jdbcsync.dialect.Reader;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.dialect.Types;
import io.jdbcsync.dialect.Writer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Microsoft SQL Server, from 2012. Its XA needs procedures that an administrator installs, so it is used only where
 * xaDataSourceClassName asks.
 */
public class SqlServerDialect extends Dialect {
    // A deadlock, a lock timeout, a snapshot conflict, and a database that is moving or starting.
    private static final Set<Integer> PASSING =
            Set.of(1205, 1222, 3960, 4060, 40197, 40501, 40613, 49918, 10928, 10929);
    private static final Set<Integer> REFUSED = Set.of(220, 241, 242, 245, 515, 547, 2628, 8114, 8115, 8152);

    private boolean snapshots;

    @Override
    public List<String> names() {
        return List.of("sqlserver", "mssql");
    }

    @Override
    public void prepare(Login login) {
        login.driver("com.microsoft.sqlserver:mssql-jdbc", "com.microsoft.sqlserver.jdbc.SQLServerDriver")
                .prefer("loginTimeout", login.seconds())
                .prefer("applicationName", "jdbcsync");
    }

    @Override
    public Dialect meet(Session session) throws SQLException {
        snapshots =
                session.number("SELECT snapshot_isolation_state FROM sys.databases WHERE database_id = DB_ID()") == 1;
        return this;
    }

    @Override
    public List<String> currentSettings(Session session) throws SQLException {
        return session.texts(
                "SELECT 'SET TRANSACTION ISOLATION LEVEL ' + CHOOSE(transaction_isolation_level, 'READ UNCOMMITTED', 'READ COMMITTED',"
                        + " 'REPEATABLE READ', 'SERIALIZABLE', 'SNAPSHOT') FROM sys.dm_exec_sessions WHERE session_id = @@SPID AND transaction_isolation_level > 0");
    }

    @Override
    public Failure failure(SQLException e) {
        int code = e.getErrorCode();
        return code == 2601 || code == 2627
                ? Failure.DUPLICATE
                : REFUSED.contains(code) ? Failure.DATA : PASSING.contains(code) ? Failure.TRANSIENT : super.failure(e);
    }

    @Override
    public String quote(String name) {
        return "[" + name.replace("]", "]]") + "]";
    }

    @Override
    public String text(String value) {
        // A backslash before a line break would join the lines.
        return "N" + super.text(value).replaceAll("\\\\(?=[\r\n])", "\\\\' + N'");
    }

    @Override
    protected int nameLength(String name) {
        return name.length();
    }

    @Override
    public String rowAt(String query, long offset) {
        return offset == 0 ? query.replaceFirst("^SELECT ", "SELECT TOP (1) ") : super.rowAt(query, offset);
    }

    @Override
    public String count() {
        return "COUNT_BIG(*)";
    }

    @Override
    public String remainder(String whole, long divisor) {
        return "ABS(" + whole + " % " + divisor + ")";
    }

    @Override
    public String hash(String expression) {
        return "CHECKSUM(" + expression + ")";
    }

    @Override
    public String chance(String share) {
        return "RAND(CHECKSUM(NEWID())) < " + share;
    }

    @Override
    public String holdingRow(String query) {
        return query.replaceFirst(" WHERE ", " WITH (REPEATABLEREAD, ROWLOCK) WHERE ");
    }

    @Override
    public String savepoint(String name) {
        // Under implicit transactions, none is open until a statement touches a table.
        return "IF @@TRANCOUNT = 0 SELECT TOP (0) 1 FROM sys.objects; SAVE TRANSACTION " + name;
    }

    @Override
    public String rollbackTo(String savepoint) {
        return "ROLLBACK TRANSACTION " + savepoint;
    }

    @Override
    public Types types() {
        return new SqlServerTypes(this);
    }

    @Override
    public Catalog catalog() {
        return new Catalog(this) {
            /** The driver's metadata hides collations, and the type behind an alias. */
            @Override
            public List<Column> columns(Session session, TableName name) throws SQLException {
                Types types = dialect.types();
                return session.query(
                        """
                        SELECT c.name, TYPE_NAME(IIF(user_type_id > 256 AND system_type_id <> 240, system_type_id, user_type_id)),
                          max_length, precision, scale, collation_name, is_nullable, is_identity, is_computed, CAST(p.value AS nvarchar(4000))
                        FROM sys.columns c LEFT JOIN sys.extended_properties p
                          ON p.class = 1 AND p.major_id = c.object_id AND p.minor_id = c.column_id AND p.name = 'MS_Description'
                        WHERE c.object_id = OBJECT_ID(?) ORDER BY column_id""",
                        row -> {
                            String base = row.getString(2);
                            Type type = types.of(
                                    base,
                                    0,
                                    base.matches("decimal|numeric")
                                            ? row.getInt(4)
                                            : row.getInt(3) / (base.matches("n(var)?char") ? 2 : 1),
                                    row.getInt(5));
                            String collation = Session.text(row, 6);
                            return new Column(
                                    row.getString(1),
                                    collation.isEmpty()
                                            ? type
                                            : types.of(type.declaration() + " COLLATE " + collation)
                                                    .collated(collation),
                                    row.getBoolean(7),
                                    Session.text(row, 10),
                                    fill(row.getBoolean(8), row.getBoolean(9)));
                        },
                        quote(name));
            }

            @Override
            public Size size(Session session, TableName name) throws SQLException {
                return size(
                        session,
                        "SELECT SUM(rows), 0 FROM sys.partitions WHERE object_id = OBJECT_ID(?) AND index_id IN (0, 1)",
                        quote(name));
            }

            @Override
            public String server(Session session) throws SQLException {
                return session.text("SELECT @@SERVERNAME");
            }
        };
    }

    @Override
    public Ddl ddl() {
        return new Ddl(this) {
            @Override
            protected String indexName(TableName table, String index) {
                return quote(index);
            }

            /** A unique index would count two NULLs as equal. */
            @Override
            public @Nullable String addIndex(Table table, Index index) {
                String statement = super.addIndex(table, index);
                String filled = table.columns(index.columns()).stream()
                        .filter(Column::nullable)
                        .map(column -> quote(column.name()) + " IS NOT NULL")
                        .collect(joining(" AND "));
                return statement == null || index.role() != Index.Role.UNIQUE || filled.isEmpty()
                        ? statement
                        : statement + " WHERE " + filled;
            }

            @Override
            protected List<String> comments(Table table) {
                String call = "EXEC sp_addextendedproperty N'MS_Description', %s, N'SCHEMA', "
                        + text(table.name().schema()).replace("%", "%%") + ", N'TABLE', "
                        + text(table.name().name()).replace("%", "%%");
                return Stream.concat(
                                Stream.of(table.comment())
                                        .filter(comment -> !comment.isEmpty())
                                        .map(comment -> call.formatted(text(comment))),
                                table.columns().stream()
                                        .filter(column -> !column.comment().isEmpty())
                                        .map(column -> call.formatted(text(column.comment())) + ", N'COLUMN', "
                                                + text(column.name())))
                        .toList();
            }

            @Override
            public String analyze(TableName table) {
                return "UPDATE STATISTICS " + quote(table);
            }

            @Override
            public void advance(Session session, TableName table, Column identity) {
                // An identity follows the values that it is given.
            }
        };
    }

    @Override
    public Writer writer() {
        return new SqlServerWriter(this);
    }

    /** A snapshot cannot be shared, so each chunk has its own: it then blocks no writer, and sees no row twice. */
    @Override
    public Reader reader() {
        return new Reader(this) {
            @Override
            protected ResultSet execute(Session session, String query, int fetchSize) throws SQLException {
                return super.execute(
                        session, snapshots ? "SET TRANSACTION ISOLATION LEVEL SNAPSHOT; " + query : query, fetchSize);
            }
        };
    }

    @Override
    public String deleteSome(Table table, String condition, long rows) {
        return "DELETE TOP (" + rows + ") FROM " + only(table) + " WHERE " + condition;
    }
}
