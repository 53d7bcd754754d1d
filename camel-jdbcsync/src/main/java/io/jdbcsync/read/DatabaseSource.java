package io.jdbcsync.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.jdbcsync.connection.Database;
import io.jdbcsync.connection.Retry;
import io.jdbcsync.connection.Transactions;
import io.jdbcsync.data.Json;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.options.Options;
import io.jdbcsync.options.SourceOptions;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.camel.util.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** A database's tables and queries as a job's source. */
public final class DatabaseSource implements Source {
    private final Database database;
    private final Options options;
    private final SourceOptions source;
    private final Transactions transactions;
    private final List<TableSpec> specs;

    public DatabaseSource(Database database, Options options, Transactions transactions) {
        this.database = database;
        this.options = options;
        this.transactions = transactions;
        source = options.source();
        specs = TableSpec.all(options);
    }

    public Database database() {
        return database;
    }

    @Override
    public List<@Nullable Object> identity() {
        return Arrays.asList(
                database.address(),
                database.here().database(),
                database.here().schema(),
                specIds().stream().sorted().toList(),
                Names.split(source.getExcludeTable(), ','),
                Names.list(source.getColumns()),
                source.getWhereCondition(),
                source.getCursorColumn());
    }

    @Override
    public String label() {
        return specs.stream()
                        .map(spec -> requireNonNullElse(spec.table(), "a query"))
                        .collect(joining(", ")) + " from " + database.address();
    }

    @Override
    public Reading plan(Map<String, String> marks) {
        Dialect dialect = database.dialect();
        List<Relation> relations = database.ask(Database.Role.READ, this::relations);
        // The marks come before the snapshot, so that it shows every row up to them.
        IdentityHashMap<Relation, Window> windows = new IdentityHashMap<>();
        for (Relation relation : relations) {
            String cursor = source.getCursorColumn();
            windows.put(
                    relation,
                    cursor == null
                            ? Window.NONE
                            : ask(
                                    relation.label(),
                                    session -> Window.measure(
                                            session,
                                            relation.scan(dialect, source, false),
                                            relation.all().column(cursor),
                                            marks.get(relation.id()))));
        }
        return open(
                relations,
                "",
                false,
                context -> relations.stream()
                        .map(relation -> ask(relation.label(), session -> {
                            Window window = requireNonNull(windows.get(relation));
                            Split byParameters = relation.parameterSplit(dialect, source);
                            Scan scan = scan(relation, byParameters != null, window);
                            if (byParameters != null) {
                                return new DatabaseTablePlan(relation, scan, byParameters, window, 0, context);
                            } else if (!dialect.lacks(Dialect.Lack.SUBQUERIES)) {
                                // A wrong filter or a missing privilege shows here, before any target is touched.
                                session.execute(ChunkFeed.sql(
                                        scan.filtered(List.of("1 = 0")),
                                        relation.picked().columns(),
                                        ""));
                            }
                            analyze(session, relation);
                            Splitter splitter = new Splitter(session, scan, relation.spec(), source);
                            return new DatabaseTablePlan(
                                    relation,
                                    scan,
                                    splitter.split(context.snapshot().address()),
                                    window,
                                    splitter.rows(),
                                    context);
                        }))
                        .toList());
    }

    private void analyze(Session session, Relation relation) throws SQLException {
        if (relation.spec().analyzed() && relation.spec().query() == null) {
            String analyze = database.dialect().ddl().analyze(relation.all().name());
            if (analyze == null) {
                database.dialect().notice("skipAnalyze=false is replaced: this database has no statistics to refresh");
            } else {
                session.executeSlow(analyze);
            }
        }
    }

    private Scan scan(Relation relation, boolean open, Window window) {
        Scan scan = relation.scan(database.dialect(), source, open);
        String cursor = source.getCursorColumn();
        return cursor == null
                ? scan
                : scan.filtered(
                        List.of(window.condition(scan, relation.all().column(cursor), source.getCursorOverlap())));
    }

    private <T> T ask(String table, Database.Work<T> work) {
        try {
            return database.ask(Database.Role.READ, work);
        } catch (SyncException e) {
            throw e.getMessage().startsWith(table) ? e : e.at(table);
        }
    }

    private List<Relation> relations(Session session) throws SQLException {
        Finder finder = new Finder(database, session, options);
        Map<String, Relation> relations = new LinkedHashMap<>();
        for (int i = 0; i < specs.size(); i++) {
            for (TableName name : names(finder, specs.get(i))) {
                Relation relation = describe(i, name, Names.list(source.getColumns()));
                Relation first = relations.putIfAbsent(relation.id(), relation);
                if (first != null
                        && !(first.all().name().equals(relation.all().name())
                                && first.spec().bounds().equals(relation.spec().bounds()))) {
                    throw SyncException.mistake(relation.label()
                            + " is named twice, with other bounds or in another database; give each a job of its own");
                }
            }
        }
        // A partition's rows come with its table's.
        relations
                .values()
                .removeIf(relation -> relation.spec().query() == null
                        && relations.containsKey(
                                String.valueOf(finder.whole(relation.all().name()))));
        if (relations.isEmpty()) {
            throw new SyncException("excludeTable leaves no table to copy");
        }
        return List.copyOf(relations.values());
    }

    private static List<TableName> names(Finder finder, TableSpec spec) throws SQLException {
        if (spec.query() == null) {
            return finder.find(requireNonNull(spec.table()));
        }
        String table = spec.table() != null ? spec.table() : Relation.plainTable(spec.query());
        try {
            return List.of(
                    table == null
                            ? TableName.of("")
                            : finder.find(table).stream().findFirst().orElse(TableName.of("")));
        } catch (SyncException onlyAName) {
            List<String> parts = Names.split(spec.table(), '.');
            return List.of(TableName.of(parts.isEmpty() ? "" : Names.unquote(parts.get(parts.size() - 1))));
        }
    }

    private Relation describe(int position, TableName name, List<String> columns) {
        return ask(
                name.name().isEmpty() ? "the query" : name.toString(),
                session ->
                        Relation.describe(session, database.dialect(), position, specs.get(position), name, columns));
    }

    @Override
    public Reading resume(String plan) {
        JsonObject stored = Json.object(plan);
        List<JsonObject> tables = Json.list(stored.get("tables"), JsonObject.class);
        List<String> storedSpecs = Json.list(stored.get("wishes"), String.class);
        List<String> specIds = specIds();
        boolean sameSource = stored.getString("source").equals(sourceId());
        List<Relation> relations = tables.stream()
                .map(table -> {
                    int position = specIds.indexOf(storedSpecs.get(table.getInteger("wish")));
                    if (position < 0 || !sameSource) {
                        throw new SyncException(
                                "the unfinished run of this jobName read other tables, columns or rows; go back to those, or start again with --restart");
                    }
                    return describe(
                            position,
                            new TableName(
                                    table.getString("database"), table.getString("schema"), table.getString("name")),
                            Json.list(table.get("columns"), String.class));
                })
                .toList();
        return open(
                relations,
                stored.getString("snapshot"),
                stored.getBoolean("byAddress"),
                context -> IntStream.range(0, tables.size())
                        .mapToObj(i -> {
                            JsonObject table = tables.get(i);
                            Relation relation = relations.get(i);
                            Split split = Split.of(
                                    table.getMap("split"),
                                    relation.all(),
                                    context.snapshot().address());
                            Window window = new Window(
                                    table.getString("low"), table.getString("high"), table.getBoolean("nulls"));
                            return new DatabaseTablePlan(
                                    relation,
                                    scan(relation, split.way() == Split.Way.PARAMETERS, window),
                                    split,
                                    window,
                                    table.getLong("rows"),
                                    context);
                        })
                        .toList());
    }

    private List<String> specIds() {
        return specs.stream()
                .map(spec -> Names.digest(spec.identity().toArray()))
                .toList();
    }

    /** The address is left out: a jobName is how a job survives its source's move. */
    private String sourceId() {
        return Names.digest(identity().subList(3, identity().size()).toArray());
    }

    private Reading open(
            List<Relation> relations,
            String token,
            boolean byAddress,
            Function<DatabaseTablePlan.Context, List<DatabaseTablePlan>> cut) {
        List<TableName> tables = relations.stream()
                .filter(relation -> relation.spec().query() == null)
                .map(relation -> relation.all().name())
                .toList();
        RunSnapshot snapshot = new RunSnapshot(database, source, tables, tables.size() < relations.size());
        try {
            snapshot.take(token, byAddress);
            return new Open(snapshot, cut.apply(new DatabaseTablePlan.Context(snapshot, source, transactions)));
        } catch (RuntimeException e) {
            snapshot.close();
            throw e;
        }
    }

    private final class Open implements Reading {
        private final RunSnapshot snapshot;
        private final List<DatabaseTablePlan> tables;
        private final boolean byAddress;

        Open(RunSnapshot snapshot, List<DatabaseTablePlan> tables) {
            this.snapshot = snapshot;
            this.tables = tables;
            byAddress = tables.stream().anyMatch(DatabaseTablePlan::isCutByAddress);
            if (byAddress) {
                snapshot.neededAsItIs();
            }
        }

        @Override
        public String plan() {
            return Json.of(
                            "source",
                            sourceId(),
                            "wishes",
                            specIds(),
                            "cursor",
                            source.getCursorColumn(),
                            "snapshot",
                            snapshot.token(),
                            "byAddress",
                            byAddress,
                            "tables",
                            tables.stream().map(DatabaseTablePlan::toJson).toList())
                    .toJson();
        }

        @Override
        public List<TablePlan> tablePlans() {
            return Collections.unmodifiableList(tables);
        }

        @Override
        public void probe() {
            tables.forEach(table -> Retry.run(() -> {
                table.probe();
                return true;
            }));
        }

        @Override
        public void close() {
            snapshot.close();
        }
    }

    @Override
    public Map<String, String> marks(String plan, boolean finished) {
        JsonObject stored = Json.object(plan);
        Map<String, String> marks = new HashMap<>();
        for (JsonObject table : Json.list(stored.get("tables"), JsonObject.class)) {
            String mark = table.getString(finished ? "high" : "low");
            if (mark != null && Objects.equals(stored.getString("cursor"), source.getCursorColumn())) {
                marks.put(table.getString("id"), mark);
            }
        }
        return marks;
    }

    @Override
    public @Nullable String clusterObstacle() {
        if (database.dialect().lacks(Dialect.Lack.SERVER)) {
            return database.address() + " is an embedded database";
        }
        return Boolean.TRUE.equals(source.getSnapshot()) && !database.dialect().sharesSnapshots()
                ? "snapshot=true holds only within one process on " + database.address()
                : null;
    }

    @Override
    public boolean reads(TablePlan tablePlan, Database other, TableName table) {
        if (!((DatabaseTablePlan) tablePlan).mayRead(table)) {
            return false;
        }
        return other.address().equals(database.address())
                || (!database.server().isEmpty() && database.server().equals(other.server()));
    }
}
