package io.jdbcsync.dialect.mysql;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.Index;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Catalog;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Lookahead;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.dialect.Types;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** MySQL's information schema, which the drivers' metadata blurs: TINYINT(1), YEAR, collations, fraction digits. */
public class MySqlCatalog extends Catalog {
    private static final String TABLE = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";

    private static final Pattern HASH =
            Pattern.compile("unhex\\(sha2\\((?:weight_string\\()?`((?:[^`]|``)+)`\\)?,256\\)\\)");

    private final Variables server;

    public MySqlCatalog(MySqlDialect dialect) {
        super(dialect);
        server = dialect.server();
    }

    @Override
    protected Lookahead.@Nullable Bulk bulk(String query, String schema, List<String> names) {
        // A server that folds names may answer in another spelling.
        return dialect.getClass() != MySqlDialect.class || server.number("lower_case_table_names", 0) != 0
                ? null
                : new Lookahead.Bulk(
                        query.replaceFirst(
                                " (FROM .* AND (\\w+)) = \\?",
                                ", $2 AS " + Lookahead.TABLE + " $1 IN (?" + ", ?".repeat(names.size() - 1) + ")"),
                        Stream.concat(Stream.of(schema), names.stream()).toList());
    }

    private String text(Session session, String query, TableName table) throws SQLException {
        return texts(session, query, table).stream().findFirst().orElse("");
    }

    @Override
    public OptionalLong freeConnections(Session session) throws SQLException {
        if (dialect.getClass() != MySqlDialect.class) {
            return OptionalLong.empty();
        }
        long free = server.number("max_connections", 0)
                - Variables.of(session, "SHOW GLOBAL STATUS LIKE 'Threads_connected'")
                        .number("threads_connected", 0);
        // A session shows its account's own limit here.
        long limit = server.number("max_user_connections", 0);
        String own = "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE USER = SUBSTRING_INDEX(USER(), '@', 1)";
        return OptionalLong.of(limit == 0 ? free : Math.min(free, limit - session.number(own)));
    }

    @Override
    public String stored(String name) {
        return server.isOn("lower_case_table_names") ? name.toLowerCase(Locale.ROOT) : name;
    }

    @Override
    public TableName here(Session session) throws SQLException {
        return new TableName("", session.text("SELECT DATABASE()"), "");
    }

    @Override
    public Optional<ZoneId> zone(Session session) throws SQLException {
        // A driver that is told the server's zone converts to the JVM's.
        if (String.valueOf(dialect.options().connection().getUrl())
                .matches("(?is).*[?&](server|connection)TimeZone=(?!LOCAL).*")) {
            return super.zone(session);
        }
        String name = session.text("SELECT @@global.time_zone");
        if (name.matches("[-+]\\d\\d:\\d\\d") || ZoneId.getAvailableZoneIds().contains(name)) {
            return Optional.of(ZoneId.of(name));
        }
        // SYSTEM has only an ambiguous abbreviation, so its offsets in winter and summer tell.
        Set<ZoneOffset> offsets = new HashSet<>();
        boolean ours = true;
        for (String day : List.of("2025-01-15", "2025-07-15")) {
            ZoneOffset offset = ZoneOffset.ofTotalSeconds((int) session.number(
                    "SELECT TIMESTAMPDIFF(SECOND, ?, CONVERT_TZ(?, '+00:00', @@global.time_zone))", day, day));
            offsets.add(offset);
            ours &= ZoneId.systemDefault()
                    .getRules()
                    .getOffset(Instant.parse(day + "T00:00:00Z"))
                    .equals(offset);
        }
        return ours
                ? super.zone(session)
                : offsets.size() == 1 ? Optional.of(offsets.iterator().next()) : Optional.empty();
    }

    @Override
    public boolean databasesAreSchemas() {
        return true;
    }

    @Override
    public List<String> schemas(Session session, String database) throws SQLException {
        return session.texts(
                "SELECT SCHEMA_NAME FROM information_schema.SCHEMATA WHERE SCHEMA_NAME NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')");
    }

    @Override
    public List<Entry> tables(Session session, TableName place) throws SQLException {
        return session.query(
                "SHOW FULL TABLES FROM " + dialect.quote(place.schema()),
                row -> new Entry(
                        place.sibling(row.getString(1)), row.getString(2).matches(".*VIEW|SEQUENCE"), null));
    }

    @Override
    public boolean isKnownMissing(Session session, TableName name) throws SQLException {
        return Drivers.isMariaDb(session.connection())
                && session.texts(
                                "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                                name.schema(),
                                name.name())
                        .isEmpty();
    }

    @Override
    public List<String> tablesWith(Session session, TableName place, String column) throws SQLException {
        return session.texts(
                "SELECT TABLE_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND COLUMN_NAME = ?",
                place.schema(),
                column);
    }

    @Override
    public List<Column> columns(Session session, TableName name) throws SQLException {
        Types types = dialect.types();
        return rows(
                session,
                "SELECT COLUMN_NAME, COLUMN_TYPE, COLLATION_NAME, IS_NULLABLE, COLUMN_COMMENT, EXTRA FROM information_schema.COLUMNS"
                        + TABLE + " AND COLUMN_NAME <> '" + MySqlDdl.ROW_ID + "' ORDER BY ORDINAL_POSITION",
                row -> {
                    String type = row.getString(2).replaceFirst(" /\\*[^']*\\*/$", "");
                    // OceanBase up to 4.1 gives every other column the collation binary.
                    String collation = type.matches("(?is)(\\w*(char|text)|enum|set)\\b.*") ? Session.text(row, 3) : "";
                    String extra = Session.text(row, 6).toUpperCase(Locale.ROOT);
                    return new Column(
                            row.getString(1),
                            types.of(collation.isEmpty() ? type : type + " COLLATE " + collation)
                                    .collated(collation),
                            row.getString(4).equals("YES"),
                            Session.text(row, 5),
                            fill(extra.contains("AUTO_INCREMENT"), extra.matches(".*(VIRTUAL|STORED) GENERATED.*")));
                },
                name);
    }

    @Override
    protected List<IndexPart> indexParts(Session session, TableName name) throws SQLException {
        return rows(
                session,
                "SELECT INDEX_NAME, NON_UNIQUE, COLUMN_NAME, INDEX_TYPE, SUB_PART, "
                        + (server.indexesExpressions() ? "EXPRESSION" : "NULL") + " FROM information_schema.STATISTICS"
                        + TABLE + " ORDER BY INDEX_NAME, SEQ_IN_INDEX",
                row -> new IndexPart(
                        row.getString(1),
                        row.getString(1).equals("PRIMARY")
                                ? Index.Role.PRIMARY
                                : row.getInt(2) == 0 ? Index.Role.UNIQUE : Index.Role.PLAIN,
                        Session.text(row, 4).matches("FULLTEXT|SPATIAL")
                                ? ""
                                : Session.text(row, 3) + hashed(Session.text(row, 6)),
                        row.getString(5) == null ? Set.of() : Set.of(Index.Trait.PREFIX)),
                name);
    }

    /** The column whose hash this is, as {@link MySqlDdl} spells it for a long unique value; else empty text. */
    static String hashed(String expression) {
        Matcher hash = HASH.matcher(expression);
        return hash.matches() ? hash.group(1).replace("``", "`") : "";
    }

    @Override
    protected String comment(Session session, TableName name) throws SQLException {
        return text(
                session,
                "SELECT TABLE_COMMENT FROM information_schema.TABLES" + TABLE + " AND TABLE_TYPE <> 'VIEW'",
                name);
    }

    @Override
    public List<ForeignKey> foreignKeys(Session session, TableName place) throws SQLException {
        return foreignKeys(session, "k.TABLE_SCHEMA = ? AND r.CONSTRAINT_SCHEMA = ?", place);
    }

    /** This opens every table of the server that the user can see. */
    @Override
    public List<ForeignKey> foreignKeysTo(Session session, TableName place) throws SQLException {
        return foreignKeys(session, "k.REFERENCED_TABLE_SCHEMA = ? AND r.UNIQUE_CONSTRAINT_SCHEMA = ?", place);
    }

    private List<ForeignKey> foreignKeys(Session session, String schemas, TableName place) throws SQLException {
        return assemble(session.query(
                """
          SELECT k.CONSTRAINT_NAME, k.TABLE_NAME, k.COLUMN_NAME, k.REFERENCED_TABLE_SCHEMA, k.REFERENCED_TABLE_NAME,
            k.REFERENCED_COLUMN_NAME, r.UPDATE_RULE, r.DELETE_RULE, k.TABLE_SCHEMA
          FROM information_schema.KEY_COLUMN_USAGE k JOIN information_schema.REFERENTIAL_CONSTRAINTS r
            ON r.CONSTRAINT_SCHEMA = k.TABLE_SCHEMA AND r.CONSTRAINT_NAME = k.CONSTRAINT_NAME AND r.TABLE_NAME = k.TABLE_NAME
          WHERE %s AND k.REFERENCED_TABLE_NAME IS NOT NULL ORDER BY k.ORDINAL_POSITION""".formatted(schemas),
                row -> new Reference(
                        row.getString(1),
                        new TableName("", row.getString(9), row.getString(2)),
                        row.getString(3),
                        new TableName("", row.getString(4), row.getString(5)),
                        row.getString(6),
                        rule("UPDATE", row.getString(7)) + rule("DELETE", row.getString(8))),
                place.schema(),
                place.schema()));
    }

    @Override
    public List<String> triggers(Session session, TableName name) throws SQLException {
        return rows(
                session,
                "SELECT TRIGGER_NAME FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?",
                row -> row.getString(1),
                name);
    }

    @Override
    public boolean hidesColumns(Session session, TableName name) throws SQLException {
        try {
            session.execute("SELECT * FROM " + dialect.quote(name) + " WHERE 1 = 0");
            return false;
        } catch (SQLException e) {
            if (!dialect.grants().isDenied(e)) {
                throw e;
            }
            return true;
        }
    }

    @Override
    public String lineage(Session session) throws SQLException {
        return server.text("server_uuid").isEmpty() || server(session).isEmpty()
                ? server(session)
                : server.text("server_uuid");
    }

    @Override
    public Size size(Session session, TableName name) throws SQLException {
        return rows(
                        session,
                        "SELECT TABLE_ROWS, DATA_LENGTH FROM information_schema.TABLES" + TABLE,
                        row -> new Size(row.getLong(1), row.getLong(2)),
                        name)
                .stream()
                .findFirst()
                .orElse(new Size(0, 0));
    }

    @Override
    public String server(Session session) throws SQLException {
        return session.text("SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir, @@server_id)");
    }

    @Override
    public @Nullable String weakness(Session session, TableName name) throws SQLException {
        String engine = text(session, "SELECT ENGINE FROM information_schema.TABLES" + TABLE, name);
        return !MySqlDdl.hasTransactions(engine)
                ? "its engine " + engine + " has no transactions, so a chunk that fails leaves its rows behind"
                : null;
    }

    @Override
    protected boolean knowsTriggers() {
        return true;
    }
}
