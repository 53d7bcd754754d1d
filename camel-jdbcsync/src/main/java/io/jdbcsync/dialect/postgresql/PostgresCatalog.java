package io.jdbcsync.dialect.postgresql;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Index;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.Catalog;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Lookahead;
import io.jdbcsync.dialect.Session;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.PgResultSet;

/** PostgreSQL's catalog, asked directly: the driver's metadata hides domains, partitions and exact declarations. */
class PostgresCatalog extends Catalog {
    private static final String PARTITIONS =
            "COALESCE((SELECT string_agg(',' || p.oid || ' ' || p.relfilenode, '' ORDER BY p.oid) FROM pg_partition_tree(t.oid) JOIN pg_class p ON p.oid = relid WHERE t.relkind = 'p' AND isleaf), '')";
    private static final String TABLE = "(SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
            + " WHERE n.nspname = ? AND c.relname = ? AND c.relkind IN ('r', 'p', 'v', 'm', 'f'))";

    private final PostgresDialect server;

    PostgresCatalog(PostgresDialect dialect) {
        super(dialect);
        server = dialect;
    }

    private boolean isPostgres() {
        return dialect.getClass() == PostgresDialect.class && server.version() >= 10;
    }

    /** @param query whose only parameters are those of {@link #TABLE} */
    @Override
    protected Lookahead.@Nullable Bulk bulk(String query, String schema, List<String> names) {
        return !isPostgres()
                ? null
                : new Lookahead.Bulk(
                        "SELECT found.*, %1$s FROM (VALUES (?::text)%2$s) wanted (%1$s), LATERAL (SELECT *, row_number() OVER () AS place FROM (%3$s) q) found ORDER BY found.place"
                                .formatted(
                                        Lookahead.TABLE,
                                        ", (?)".repeat(names.size() - 1),
                                        query.replace("c.relname = ?", "c.relname = " + Lookahead.TABLE + "::name")),
                        Stream.concat(names.stream(), Stream.of(schema)).toList());
    }

    /** A pooler has limits of its own, which no session sees. */
    @Override
    public OptionalLong freeConnections(Session session) throws SQLException {
        return !isPostgres() || server.isPooled() ? OptionalLong.empty() : OptionalLong.of(session.number("""
                SELECT least(
                  current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int - count(datid),
                  (SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = session_user) - count(*) FILTER (WHERE usename = session_user),
                  (SELECT nullif(datconnlimit, -1) FROM pg_database WHERE datname = current_database()) - count(*) FILTER (WHERE datname = current_database()))
                FROM pg_stat_activity"""));
    }

    @Override
    public List<String> schemas(Session session, String database) throws SQLException {
        return session.texts(
                "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'");
    }

    @Override
    public List<Entry> tables(Session session, TableName place) throws SQLException {
        return session.query(
                """
                SELECT c.relname, c.relkind NOT IN ('r', 'p'), pn.nspname, p.relname
                FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                LEFT JOIN pg_inherits i ON i.inhrelid = c.oid AND i.inhseqno = 1 AND %s
                LEFT JOIN pg_class p ON p.oid = i.inhparent LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
                WHERE n.nspname = ? AND c.relkind IN ('r', 'p', 'v', 'm', 'f')""".formatted(server.version() >= 10 ? "c.relispartition" : "true"),
                row -> new Entry(
                        place.sibling(row.getString(1)),
                        row.getBoolean(2),
                        row.getString(4) == null
                                ? null
                                : new TableName(place.database(), row.getString(3), row.getString(4))),
                place.schema());
    }

    @Override
    public List<Column> columns(Session session, TableName name) throws SQLException {
        String identity = server.version() >= 10 ? "a.attidentity IN ('a', 'd') OR " : "";
        String generated = server.version() >= 12 ? "a.attgenerated IN ('s', 'v')" : "false";
        String caseBlind = server.version() >= 12 ? "NOT coalesce(l.collisdeterministic, true)" : "false";
        PostgresUserTypes types = new PostgresUserTypes(dialect, session);
        return rows(
                session,
                """
                SELECT a.attname, a.atttypid, format_type(a.atttypid, a.atttypmod), a.attnotnull,
                          (SELECT description FROM pg_description
                            WHERE objoid = a.attrelid AND classoid = 'pg_class'::regclass AND objsubid = a.attnum),
                  %s coalesce(pg_get_expr(d.adbin, d.adrelid), '') LIKE 'nextval(%%', %s, %s, l.collname
                FROM pg_attribute a LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
                LEFT JOIN pg_collation l ON l.oid = a.attcollation
                WHERE a.attrelid = %s AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum""".formatted(identity, generated, caseBlind, TABLE),
                row -> new Column(
                        row.getString(1),
                        types.of(row.getLong(2), row.getString(3))
                                .with(Type.Trait.CASE_BLIND, row.getBoolean(8))
                                .collated(Session.text(row, 9)),
                        !row.getBoolean(4),
                        Session.text(row, 5),
                        fill(row.getBoolean(6), row.getBoolean(7))),
                name);
    }

    @Override
    protected List<IndexPart> indexParts(Session session, TableName name) throws SQLException {

        // Joins would read whole catalogs, since the planner expects a thousand rows of a series.
        String sql = """
                SELECT (SELECT relname FROM pg_class WHERE oid = i.indexrelid), i.indisprimary, i.indisunique AND i.indisvalid,
                  (SELECT attname FROM pg_attribute WHERE attrelid = i.indrelid AND attnum = i.indkey[i.k]), NOT i.indimmediate,
                  i.indpred IS NULL AND (SELECT m.amname FROM pg_class x JOIN pg_am m ON m.oid = x.relam
                    WHERE x.oid = i.indexrelid) IN ('btree', 'ubtree')
                FROM (SELECT *, generate_series(0, %s - 1) AS k FROM pg_index WHERE indrelid = %s) i
                ORDER BY i.indexrelid, i.k""".formatted(server.version() >= 11 ? "indnkeyatts" : "indnatts", TABLE);
        return rows(
                session,
                sql,
                row -> {
                    Index.Role role = !row.getBoolean(3)
                            ? Index.Role.PLAIN
                            : row.getBoolean(2) ? Index.Role.PRIMARY : Index.Role.UNIQUE;
                    return new IndexPart(
                            row.getString(1),
                            role,
                            row.getBoolean(6) ? Session.text(row, 4) : "",
                            row.getBoolean(5) ? Set.of(Index.Trait.DEFERRED) : Set.of());
                },
                name);
    }

    @Override
    protected Table complete(Session session, Table table) throws SQLException {
        return rows(
                        session,
                        """
          SELECT (SELECT description FROM pg_description WHERE classoid = 'pg_class'::regclass AND objsubid = 0 AND objoid = t.oid),
            relkind = 'v', %s, relkind = 'r' AND relhassubclass AND EXISTS (SELECT 1 FROM pg_inherits WHERE inhparent = t.oid),
            relhastriggers AND EXISTS (SELECT 1 FROM pg_trigger WHERE tgrelid = t.oid AND NOT tgisinternal) OR relhasrules,
            CASE WHEN relkind <> 'v' THEN oid || ' ' || relfilenode || %s END
          FROM pg_class t WHERE oid = %s""".formatted(
                                        server.version() >= 10 ? "row_security_active(oid)" : "false",
                                        server.version() >= 12 ? PARTITIONS : "''",
                                        TABLE),
                        this::traits,
                        table.name())
                .stream()
                .findFirst()
                .map(traits -> traits.apply(table))
                .orElse(table);
    }

    private UnaryOperator<Table> traits(ResultSet row) throws SQLException {
        String comment = Session.text(row, 1);
        boolean view = row.getBoolean(2);
        boolean secured = row.getBoolean(3);
        boolean inherited = row.getBoolean(4) && server.version() >= 10;
        boolean triggers = row.getBoolean(5);
        String storage = Session.text(row, 6);
        return table -> table.commented(comment)
                .with(Table.Trait.VIEW, view)
                .with(Table.Trait.ROW_SECURITY, secured)
                .with(Table.Trait.INHERITED, inherited)
                .with(Table.Trait.TRIGGERS, triggers)
                .storedAs(storage);
    }

    /** VACUUM FULL and CLUSTER keep each row's xmin, while a reload's rows are no older than the table's entry. */
    @Override
    public boolean isCompacted(Session session, TableName name, List<String> parts) throws SQLException {
        try {
            for (String part : parts) {
                long oid = Long.parseLong(part);
                if (session.number("SELECT 1 FROM " + dialect.quote(name) + " WHERE tableoid = " + oid
                                + " AND age(xmin) > (SELECT age(xmin) FROM pg_class WHERE oid = " + oid + ") LIMIT 1")
                        == 0) {
                    return false;
                }
            }
            return true;
        } catch (SQLException e) {
            if (dialect.failure(e) == Failure.TRANSIENT) {
                throw e;
            }
            // A user with rights on some columns only may not see xmin.
            return false;
        }
    }

    @Override
    public List<String> triggers(Session session, TableName name) throws SQLException {
        return texts(session, """
          WITH RECURSIVE tree (id) AS (SELECT %s UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id)
          SELECT tgname FROM pg_trigger WHERE tgrelid = ANY (ARRAY(SELECT id FROM tree)) AND NOT tgisinternal AND tgenabled IN ('O', 'A')
            AND tgname !~ '^(%s|%s)'
          UNION SELECT rulename FROM pg_rewrite WHERE ev_class = ANY (ARRAY(SELECT id FROM tree)) AND ev_type <> '1' ORDER BY 1""".formatted(TABLE, PostgresStamps.NOTE, PostgresStamps.STAMP), name);
    }

    @Override
    public List<TableName> children(Session session, TableName name) throws SQLException {
        return rows(
                session,
                "SELECT s.nspname, k.relname FROM pg_inherits JOIN pg_class k ON k.oid = inhrelid JOIN pg_namespace s ON s.oid = k.relnamespace WHERE inhparent = "
                        + TABLE,
                row -> new TableName(name.database(), row.getString(1), row.getString(2)),
                name);
    }

    /** The catalog knows what a view reads, so the query is made of that. A function of the user's could read anything. */
    @Override
    public @Nullable String viewDefinition(Session session, TableName name) throws SQLException {
        return texts(session, """
          SELECT (SELECT CASE WHEN NOT bool_or(d.refclassid = 'pg_proc'::regclass) THEN 'SELECT 1' || coalesce(' FROM '
              || string_agg(DISTINCT '"' || replace(s.nspname, '"', '""') || '"."' || replace(k.relname, '"', '""') || '"', ', '), '') END
            FROM pg_rewrite r JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
            LEFT JOIN pg_class k ON d.refclassid = 'pg_class'::regclass AND k.oid = d.refobjid LEFT JOIN pg_namespace s ON s.oid = k.relnamespace
            WHERE r.ev_class = v.oid)
          FROM pg_class v WHERE relkind = 'v' AND oid =\s""" + TABLE, name).stream().findFirst().orElse(null);
    }

    @Override
    public String lineage(Session session) throws SQLException {
        try {
            return session.text("SELECT system_identifier FROM pg_control_system()");
        } catch (SQLException e) {
            if (dialect.failure(e) == Failure.TRANSIENT) {
                throw e;
            }
            return "";
        }
    }

    @Override
    public boolean isStandby(Session session) throws SQLException {
        return session.number("SELECT pg_is_in_recovery()::int") == 1;
    }

    /** As pg_dump asks it: with row security off, the server refuses a query that a policy would filter. */
    @Override
    public boolean hidesRows(Session session, String query) throws SQLException {
        if (server.version() < 10) {
            return false;
        }
        session.execute(query);
        session.begin();
        try {
            session.execute("SET LOCAL row_security = off; " + query);
            return false;
        } catch (SQLException e) {
            if (!dialect.grants().isDenied(e)) {
                throw e;
            }
            return true;
        } finally {
            if (!session.connection().isClosed()) {
                session.rollback();
            }
        }
    }

    @Override
    protected List<Type> types(Session session, ResultSet result) throws SQLException {
        if (!PostgresDialect.hasOwnDriver(session)) {
            return super.types(session, result);
        }
        ResultSetMetaData columns = result.getMetaData();
        PostgresUserTypes userTypes = new PostgresUserTypes(dialect, session);
        List<Type> types = new ArrayList<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            int oid = result.unwrap(PgResultSet.class).getColumnOID(i);
            String modifier = String.valueOf(modifier(oid, columns.getPrecision(i), columns.getScale(i)));
            types.add(userTypes.of(oid, session.text("SELECT format_type(?::oid, ?::int)", oid, modifier)));
        }
        return types;
    }

    /** The type modifier that the driver has taken apart. */
    private static int modifier(int oid, int size, int scale) {
        boolean sized = size > 0 && size < Integer.MAX_VALUE;
        return switch (oid) {
            case 1700 -> sized ? (size << 16 | (scale & 0x7ff)) + 4 : -1;
            case 1042, 1043 -> sized ? size + 4 : -1;
            case 1560, 1562 -> sized ? size : -1;
            case 1083, 1114, 1184, 1266 -> scale < 6 ? scale : -1;
            default -> -1;
        };
    }

    @Override
    public List<ForeignKey> foreignKeys(Session session, TableName place) throws SQLException {
        return session.query(
                """
                SELECT k.conname, cn.nspname, c.relname, pn.nspname, p.relname, pg_get_constraintdef(k.oid), k.confdeltype NOT IN ('a', 'r'),
                  ARRAY(SELECT (SELECT attname::text FROM pg_attribute WHERE attrelid = k.conrelid AND attnum = n) FROM unnest(k.conkey) n),
                  ARRAY(SELECT (SELECT attname::text FROM pg_attribute WHERE attrelid = k.confrelid AND attnum = n) FROM unnest(k.confkey) n)
                FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace cn ON cn.oid = c.relnamespace
                JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace
                WHERE k.contype = 'f' AND ? IN (cn.nspname, pn.nspname)""" + (server.version() >= 11 ? " AND k.conparentid = 0" : ""),
                row -> new ForeignKey(
                        row.getString(1),
                        new TableName(place.database(), row.getString(2), row.getString(3)),
                        List.of((String[]) row.getArray(8).getArray()),
                        new TableName(place.database(), row.getString(4), row.getString(5)),
                        List.of((String[]) row.getArray(9).getArray()),
                        row.getString(6),
                        row.getBoolean(7)),
                place.schema());
    }

    @Override
    public Size size(Session session, TableName name) throws SQLException {
        // As the planner does: the density at the last ANALYZE, times the pages of today.
        return rows(session, """
                SELECT CASE WHEN relpages > 0 AND reltuples > 0 THEN reltuples / relpages * (pg_relation_size(oid) / current_setting('block_size')::int) END::bigint,
                  pg_relation_size(oid) + coalesce(pg_relation_size(nullif(reltoastrelid, 0)), 0)
                FROM pg_class WHERE oid =\s""" + TABLE, row -> new Size(row.getLong(1), row.getLong(2)), name).stream()
                .findFirst()
                .orElse(new Size(0, 0));
    }

    @Override
    public String server(Session session) throws SQLException {
        return session.text("SELECT pg_postmaster_start_time()::text");
    }

    @Override
    public @Nullable String weakness(Session session, TableName name) throws SQLException {
        String found = String.join(
                "",
                texts(
                        session,
                        "SELECT relpersistence::text || relkind::text FROM pg_class WHERE oid = " + TABLE,
                        name));
        if (found.startsWith("u")) {
            return "it is UNLOGGED, so a server crash empties it but not its receipts";
        }
        return found.endsWith("f") ? "it is a foreign table, whose rows commit apart from their receipts" : null;
    }

    @Override
    public List<ForeignKey> foreignKeysTo(Session session, TableName place) throws SQLException {
        return foreignKeys(session, place);
    }

    @Override
    protected boolean knowsTriggers() {
        return true;
    }

    @Override
    public Map<String, String> indexNames(Session session, TableName place) throws SQLException {
        return session.query("""
            SELECT c.relname, t.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN pg_index i ON i.indexrelid = c.oid LEFT JOIN pg_class t ON t.oid = CASE WHEN c.relkind IN ('S', 'r', 'p') THEN (SELECT min(refobjid) FROM pg_depend
              WHERE classid = c.tableoid AND objid = c.oid AND objsubid = 0 AND refclassid = classid AND deptype IN ('a', 'i')) ELSE i.indrelid END
            WHERE n.nspname = ?""", row -> Map.entry(row.getString(1), Session.text(row, 2)), place.schema()).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
