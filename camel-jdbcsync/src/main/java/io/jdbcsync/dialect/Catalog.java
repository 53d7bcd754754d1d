package io.jdbcsync.dialect;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Index;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Type;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a database says of its tables, by JDBC's metadata. */
public class Catalog {
    protected final Dialect dialect;

    /** A table or view; {@code whole} names the table of which it is a partition, if any. */
    public record Entry(
            TableName name, boolean view, @Nullable TableName whole) {}

    /** What statistics say of a table; 0 where they say nothing. */
    public record Size(long rows, long bytes) {}

    /** One column of an index, or an expression where {@code column} is empty. */
    public record IndexPart(String index, Index.Role role, String column, Set<Index.Trait> traits) {
        public IndexPart(String index, Index.Role role, String column) {
            this(index, role, column, Set.of());
        }
    }

    public Catalog(Dialect dialect) {
        this.dialect = dialect;
    }

    /** The session's database and schema, with an empty name. */
    public TableName here(Session session) throws SQLException {
        Connection connection = session.connection();
        return new TableName(
                requireNonNullElse(connection.getCatalog(), ""), requireNonNullElse(connection.getSchema(), ""), "");
    }

    /** The zone in which a client that changes no setting sees instants. */
    public Optional<ZoneId> zone(Session session) throws SQLException {
        return Optional.of(ZoneId.systemDefault());
    }

    /** Whether a database holds tables directly, so that a name has two parts and its database counts as a schema. */
    public boolean databasesAreSchemas() {
        return false;
    }

    /** Whether this, the first of a table's three names, means the database that the session is in. */
    public boolean isHere(String database, TableName here) {
        return here.database().isEmpty() || database.equalsIgnoreCase(here.database());
    }

    /** Whether a session can name tables in other databases. */
    public boolean reachesOtherDatabases() {
        return false;
    }

    public List<String> schemas(Session session, String database) throws SQLException {
        return Session.all(metadata(session).getSchemas(), row -> row.getString(1));
    }

    /** The tables in the schema of {@code place}. */
    public List<Entry> tables(Session session, TableName place) throws SQLException {
        List<Entry> entries = new ArrayList<>();
        try (ResultSet row =
                metadata(session).getTables(orNull(place.database()), pattern(session, place.schema()), "%", null)) {
            while (row.next()) {
                String kind = Session.text(row, 4);
                if (kind.matches(".*(TABLE|VIEW|SYNONYM|ALIAS).*") && !kind.contains("SYSTEM")) {
                    entries.add(new Entry(place.sibling(row.getString(3)), !kind.contains("TABLE"), null));
                }
            }
        }
        return entries;
    }

    /** The synonym of this name in its schema, or else a shared one; null if there is none. */
    public @Nullable Synonym synonym(Session session, TableName name) throws SQLException {
        return null;
    }

    /** Spares a query that would fail, where the driver logs each error. False says nothing. */
    public boolean isKnownMissing(Session session, TableName name) throws SQLException {
        return false;
    }

    /** The names of the tables in the schema of {@code place} that have this column. */
    public List<String> tablesWith(Session session, TableName place, String column) throws SQLException {
        ResultSet found = metadata(session)
                .getColumns(orNull(place.database()), pattern(session, place.schema()), "%", pattern(session, column));
        return Session.all(found, row -> row.getString(3));
    }

    /** A database's exact name, from its name as typed. */
    public String database(Session session, String typed) throws SQLException {
        List<String> databases = Session.all(metadata(session).getCatalogs(), row -> row.getString(1));
        int found = Names.find(databases, typed);
        return found < 0 ? typed : databases.get(found);
    }

    /** Null if there is no table of exactly this name. */
    public final @Nullable Table describe(Session session, TableName name) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (Column column : columns(session, name)) {
            columns.add(
                    column.fill() == Column.Fill.IDENTITY
                            ? column.counting(dialect.identities().describe(session, name, column))
                            : column);
        }
        if (columns.isEmpty()) {
            return null;
        }
        Map<String, List<IndexPart>> parts = indexParts(session, name).stream()
                .collect(Collectors.groupingBy(IndexPart::index, LinkedHashMap::new, Collectors.toList()));
        Map<List<String>, Index> indexes = new LinkedHashMap<>();
        boolean otherKeys = false;
        for (List<IndexPart> index : parts.values()) {
            List<String> on = index.stream().map(IndexPart::column).toList();
            IndexPart first = index.get(0);
            if (Column.names(columns).containsAll(on)) {
                indexes.merge(
                        on,
                        new Index(
                                first.index(),
                                on,
                                first.role(),
                                index.stream()
                                        .flatMap(part -> part.traits().stream())
                                        .collect(toSet())),
                        (a, b) -> a.role().compareTo(b.role()) <= 0 ? a : b);
            } else {
                otherKeys |= first.role() != Index.Role.PLAIN;
            }
        }
        return complete(
                session,
                new Table(name, columns, List.copyOf(indexes.values()), "")
                        .with(Table.Trait.EXPRESSION_KEY, otherKeys));
    }

    /** The names in the schema of {@code place} that an index cannot take, each with its table if it is an index's. */
    public Map<String, String> indexNames(Session session, TableName place) throws SQLException {
        return Map.of();
    }

    public final boolean hasIndex(Session session, TableName table, String name) throws SQLException {
        return indexParts(session, table).stream().anyMatch(part -> part.index().equals(name));
    }

    /** Waits until a table that was just created is described with its primary key. */
    public void awaitKey(Session session, Table created) throws SQLException {}

    /** Adds the table's comment and traits. */
    protected Table complete(Session session, Table table) throws SQLException {
        return table.commented(comment(session, table.name()));
    }

    /** Whether a policy may hide some of a query's rows from this user. */
    public boolean hidesRows(Session session, String query) throws SQLException {
        return false;
    }

    /** The name under which the server keeps a table or schema that is created with this one. */
    public String stored(String name) {
        return name;
    }

    public List<Column> columns(Session session, TableName name) throws SQLException {
        Types types = dialect.types();
        ResultSet found = metadata(session)
                .getColumns(
                        orNull(name.database()), pattern(session, name.schema()), pattern(session, name.name()), "%");
        int width = found.getMetaData().getColumnCount();
        return Session.all(found, row -> {
            String column = row.getString(4);
            int jdbcType = row.getInt(5);
            Type type = types.of(Session.text(row, 6), jdbcType, row.getLong(7), row.getInt(9));
            boolean nullable = row.getInt(11) != DatabaseMetaData.columnNoNulls;
            String comment = Session.text(row, 12);
            boolean identity = width >= 23 && Session.text(row, 23).equals("YES");
            boolean generated = width >= 24 && Session.text(row, 24).equals("YES");
            return new Column(column, type, nullable, comment, fill(identity, generated));
        });
    }

    protected static Column.Fill fill(boolean identity, boolean generated) {
        return identity ? Column.Fill.IDENTITY : generated ? Column.Fill.GENERATED : Column.Fill.WRITER;
    }

    /** Each index's parts in their order. */
    protected List<IndexPart> indexParts(Session session, TableName name) throws SQLException {
        List<IndexPart> parts = primaryKey(session, name);
        try (ResultSet row = metadata(session)
                .getIndexInfo(orNull(name.database()), orNull(name.schema()), name.name(), false, true)) {
            while (row.next()) {
                Index.Role role = row.getBoolean(4) ? Index.Role.PLAIN : Index.Role.UNIQUE;
                String index = Session.text(row, 6);
                String column = Session.text(row, 9);
                boolean partial = row.getMetaData().getColumnCount() >= 13
                        && !Session.text(row, 13).isEmpty();
                parts.add(new IndexPart(index, role, partial ? "" : column));
            }
        } catch (SQLFeatureNotSupportedException none) {
            return parts;
        }
        return parts;
    }

    protected final List<IndexPart> primaryKey(Session session, TableName name) throws SQLException {
        Map<Integer, IndexPart> parts = new TreeMap<>();
        try (ResultSet row =
                metadata(session).getPrimaryKeys(orNull(name.database()), orNull(name.schema()), name.name())) {
            while (row.next()) {
                String column = row.getString("COLUMN_NAME");
                parts.put(row.getInt("KEY_SEQ"), new IndexPart(" primary", Index.Role.PRIMARY, column));
            }
        }
        return new ArrayList<>(parts.values());
    }

    protected String comment(Session session, TableName name) throws SQLException {
        ResultSet found = metadata(session)
                .getTables(
                        orNull(name.database()), pattern(session, name.schema()), pattern(session, name.name()), null);
        return String.join("", Session.all(found, row -> Session.text(row, 5)));
    }

    /** The columns of a query that returns no rows. */
    public List<Column> columns(Session session, String query) throws SQLException {
        try (Statement statement = session.statement(query);
                ResultSet result = statement.executeQuery(query)) {
            List<Type> types = types(session, result);
            List<Column> columns = new ArrayList<>();
            for (Type type : types) {
                // An outer join makes NULLs that the metadata does not own up to.
                columns.add(Column.of(result.getMetaData().getColumnLabel(columns.size() + 1), type));
            }
            return columns;
        }
    }

    protected List<Type> types(Session session, ResultSet result) throws SQLException {
        ResultSetMetaData columns = result.getMetaData();
        List<Type> types = new ArrayList<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
            types.add(dialect.types()
                    .of(
                            columns.getColumnTypeName(i),
                            columns.getColumnType(i),
                            columns.getPrecision(i),
                            columns.getScale(i)));
        }
        return types;
    }

    /** The references from the tables in the schema of {@code place}, and those to them that cost nothing more to find. */
    public List<ForeignKey> foreignKeys(Session session, TableName place) throws SQLException {
        return foreignKeys(session, place, DatabaseMetaData::getImportedKeys);
    }

    /** The references to those tables, from any schema. */
    public List<ForeignKey> foreignKeysTo(Session session, TableName place) throws SQLException {
        return foreignKeys(session, place, DatabaseMetaData::getExportedKeys);
    }

    private interface Keys {
        ResultSet of(DatabaseMetaData metadata, @Nullable String database, @Nullable String schema, String table)
                throws SQLException;
    }

    private List<ForeignKey> foreignKeys(Session session, TableName place, Keys keys) throws SQLException {
        List<Reference> parts = new ArrayList<>();
        for (Entry table : tables(session, place)) {
            try {
                parts.addAll(Session.all(
                        keys.of(
                                metadata(session),
                                orNull(place.database()),
                                orNull(place.schema()),
                                table.name().name()),
                        row -> new Reference(
                                Session.text(row, 12),
                                new TableName(place.database(), Session.text(row, 6), row.getString(7)),
                                row.getString(8),
                                new TableName(place.database(), Session.text(row, 2), row.getString(3)),
                                row.getString(4),
                                rule("UPDATE", RULES.get(row.getInt(10)))
                                        + rule("DELETE", RULES.get(row.getInt(11))))));
            } catch (SQLFeatureNotSupportedException none) {
                return List.of();
            }
        }
        return assemble(parts);
    }

    /** One column of a foreign key. */
    public record Reference(
            String name, TableName child, String column, TableName parent, String referenced, String rules) {}

    private static final Map<Integer, String> RULES = Map.of(
            DatabaseMetaData.importedKeyCascade,
            "CASCADE",
            DatabaseMetaData.importedKeySetNull,
            "SET NULL",
            DatabaseMetaData.importedKeySetDefault,
            "SET DEFAULT");

    protected static String rule(String event, @Nullable String action) {
        return action == null || action.matches("NO ACTION|RESTRICT") ? "" : " ON " + event + " " + action;
    }

    protected final List<ForeignKey> assemble(List<Reference> parts) {
        Map<List<Object>, List<Reference>> keys = parts.stream()
                .collect(Collectors.groupingBy(
                        part -> List.of(part.child(), part.name(), part.parent()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        return keys.values().stream()
                .map(key -> {
                    Reference first = key.get(0);
                    List<String> columns = key.stream().map(Reference::column).toList();
                    List<String> referenced =
                            key.stream().map(Reference::referenced).toList();
                    String definition = "FOREIGN KEY (%s) REFERENCES %s (%s)%s"
                            .formatted(
                                    dialect.quote(columns),
                                    dialect.quote(first.parent()),
                                    dialect.quote(referenced),
                                    first.rules());
                    return new ForeignKey(
                            first.name(),
                            first.child(),
                            columns,
                            first.parent(),
                            referenced,
                            definition,
                            first.rules().contains("DELETE"));
                })
                .toList();
    }

    public Size size(Session session, TableName name) throws SQLException {
        return new Size(0, 0);
    }

    protected static Size size(Session session, String query, Object... values) throws SQLException {
        return session.query(query, row -> new Size(row.getLong(1), row.getLong(2)), values).stream()
                .findFirst()
                .orElse(new Size(0, 0));
    }

    /** The column by which a table without a key is stored, and so cheap to cut; null if there is none. */
    public @Nullable String naturalCut(Table table) {
        return null;
    }

    /** Equal for two sessions on one running server, by whatever address they came; empty if it cannot be told. */
    public String server(Session session) throws SQLException {
        return "";
    }

    /** The same after a restart, and for a standby. */
    public String lineage(Session session) throws SQLException {
        return server(session);
    }

    /** How many more connections this user could open now; empty if that cannot be told. */
    public OptionalLong freeConnections(Session session) throws SQLException {
        return OptionalLong.empty();
    }

    /** Whether it shows what another server of its lineage writes. */
    public boolean isStandby(Session session) throws SQLException {
        return false;
    }

    /** What keeps this table from holding a promise; null if nothing does. */
    public @Nullable String weakness(Session session, TableName name) throws SQLException {
        return null;
    }

    /** Why a table that exists cannot take values for these columns, and the way out; null if it can. */
    public @Nullable String obstacle(Session session, Load load) throws SQLException {
        return null;
    }

    /** Whether each of these parts of the table's storage has rows that are older than its file. */
    public boolean isCompacted(Session session, TableName name, List<String> parts) throws SQLException {
        return false;
    }

    /** Whether {@link #triggers} would name them. */
    protected boolean knowsTriggers() {
        return false;
    }

    /** Whether no trigger or index is known to tie a row to the rows under other keys, or to their order. */
    public final boolean keepsRowsApart(Session session, TableName name, List<String> key) throws SQLException {
        if (!knowsTriggers() || !triggers(session, name).isEmpty()) {
            return false;
        }
        // An index that is not on plain columns may be an exclusion constraint.
        return indexParts(session, name).stream()
                .filter(part -> part.role() != Index.Role.PLAIN || part.column().isEmpty())
                .collect(Collectors.groupingBy(IndexPart::index, Collectors.mapping(IndexPart::column, toSet())))
                .values()
                .stream()
                .allMatch(columns -> columns.containsAll(key));
    }

    /** The table's triggers and rules that may act on a write. */
    public List<String> triggers(Session session, TableName name) throws SQLException {
        return List.of();
    }

    /** Whether the table has columns that the catalog does not show to this user. */
    public boolean hidesColumns(Session session, TableName name) throws SQLException {
        return false;
    }

    /** Its partitions, or the tables that inherit from it. */
    public List<TableName> children(Session session, TableName name) throws SQLException {
        return List.of();
    }

    /** A view's query; empty text if this user may not see it, and null for a table. */
    public @Nullable String viewDefinition(Session session, TableName name) throws SQLException {
        try {
            return texts(
                            session,
                            "SELECT VIEW_DEFINITION FROM INFORMATION_SCHEMA.VIEWS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                            name)
                    .stream()
                    .findFirst()
                    .orElse(null);
        } catch (SQLException e) {
            if (dialect.failure(e) == Failure.TRANSIENT) {
                throw e;
            }
            return tables(session, name.sibling("")).stream()
                            .anyMatch(entry -> entry.view() && entry.name().equals(name))
                    ? ""
                    : null;
        }
    }

    /** @param query with parameters for the schema and the table */
    protected <T> List<T> rows(Session session, String query, Session.Mapper<T> mapper, TableName table)
            throws SQLException {
        return Lookahead.query(dialect, session, query, mapper, table, names -> bulk(query, table.schema(), names));
    }

    /** The same query for several tables of the schema; null where each is asked for alone. */
    protected Lookahead.@Nullable Bulk bulk(String query, String schema, List<String> names) {
        return null;
    }

    /** The first column of those rows. */
    protected List<String> texts(Session session, String query, TableName table) throws SQLException {
        return rows(session, query, row -> Session.text(row, 1), table);
    }

    private static DatabaseMetaData metadata(Session session) throws SQLException {
        return session.connection().getMetaData();
    }

    static @Nullable String orNull(String name) {
        return name.isEmpty() ? null : name;
    }

    static @Nullable String pattern(Session session, String name) throws SQLException {
        String escape = requireNonNullElse(metadata(session).getSearchStringEscape(), "");
        return orNull(
                escape.isEmpty()
                        ? name
                        : name.replace(escape, escape + escape)
                                .replace("_", escape + "_")
                                .replace("%", escape + "%"));
    }
}
