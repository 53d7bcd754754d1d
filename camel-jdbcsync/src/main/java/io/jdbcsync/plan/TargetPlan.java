package io.jdbcsync.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Index;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Catalog;
import io.jdbcsync.dialect.Ddl;
import io.jdbcsync.dialect.DeferredDdl;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Grants;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.dialect.Parameters;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.dialect.TableDraft;
import io.jdbcsync.options.Options;
import io.jdbcsync.options.SinkOptions;
import io.jdbcsync.schema.Design;
import io.jdbcsync.schema.Placeholders;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.schema.TargetNames;
import io.jdbcsync.write.Mapping;
import io.jdbcsync.write.Rejects;
import io.jdbcsync.write.StatementTarget;
import io.jdbcsync.write.TableTarget;
import io.jdbcsync.write.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What rows of one shape need of one target: its table as it is and will be, the mapping, and the DDL before and after. */
public final class TargetPlan {
    private final Sink sink;
    private final Table shape;
    private final TableName name;
    private final @Nullable Table existing;
    private final Table table;
    private final boolean creates;
    private final List<String> before = new ArrayList<>();
    private final Target target;
    private @Nullable TableDraft draft;

    /** Whether the save modes are still to be applied. */
    public enum Stage {
        UNPREPARED,
        PREPARED
    }

    /** Reads the database, changes nothing, and fails with what would stop the job. */
    public TargetPlan(Session session, Plan plan, Flow flow, Stage stage, Mapping.Typed typed) throws SQLException {
        this(
                session,
                flow.sink(),
                flow.shape(),
                flow.target(),
                stage,
                typed,
                same -> plan.schema(flow).draft(same, flow));
    }

    /** For rows that come from no table of a database. */
    public TargetPlan(Session session, Sink sink, Table shape, TableName name, Stage stage, Mapping.Typed typed)
            throws SQLException {
        this(session, sink, shape, name, stage, typed, same -> SchemaPlan.plain(sink, shape, name));
    }

    private TargetPlan(
            Session session,
            Sink sink,
            Table shape,
            TableName name,
            Stage stage,
            Mapping.Typed typed,
            Database.Work<TableDraft> drafting)
            throws SQLException {
        this.sink = sink;
        this.shape = shape;
        this.name = name;
        if (sink.statement() != null) {
            existing = null;
            creates = false;
            table = shape.named(name);
            target = new StatementTarget(sink, shape);
            return;
        }
        existing = sink.describe(session, name);
        if (stage == Stage.UNPREPARED) {
            checkSaveModes(session);
        } else if (existing == null) {
            throw new SyncException(name + " has gone in the middle of the run");
        }
        creates = existing == null
                || (stage == Stage.UNPREPARED
                        && sink.options().getSchemaSaveMode() == SinkOptions.SchemaSaveMode.RECREATE_SCHEMA);
        Design design = new Design(sink, shape);
        if (existing != null && !creates) {
            List<Column> added = sink.options().isAddColumns() ? design.missingFrom(existing) : List.of();
            added.forEach(column -> before.addAll(ddl().addColumn(name, column)));
            table = existing.with(
                    Stream.concat(existing.columns().stream(), added.stream()).toList());
        } else {
            draft = drafting.run(session);
            table = draft.table();
            if (existing != null) {
                before.add(ddl().drop(name));
            } else if (!name.schema().equals(sink.database().here().schema())
                    && !sink.dialect()
                            .catalog()
                            .schemas(session, name.database())
                            .contains(name.schema())) {
                before.add(ddl().createSchema(name));
            }
        }
        target = into(table, creates ? Mapping.Typed.BY_US : typed);
    }

    private void checkSaveModes(Session session) throws SQLException {
        SinkOptions.SchemaSaveMode mode = sink.options().getSchemaSaveMode();
        if (existing == null
                && (mode == SinkOptions.SchemaSaveMode.ERROR_WHEN_SCHEMA_NOT_EXIST
                        || mode == SinkOptions.SchemaSaveMode.IGNORE)) {
            throw new SyncException(name + " does not exist, and schemaSaveMode=" + mode + " does not create it");
        } else if (existing != null
                && mode != SinkOptions.SchemaSaveMode.RECREATE_SCHEMA
                && sink.options().getDataSaveMode() == SinkOptions.DataSaveMode.ERROR_WHEN_DATA_EXISTS
                && sink.hasRows(session, existing)) {
            throw new SyncException(name + " holds rows, and dataSaveMode is ERROR_WHEN_DATA_EXISTS");
        }
    }

    private TableTarget into(Table other, Mapping.Typed typed) {
        return new TableTarget(sink, shape, other, typed);
    }

    private Ddl ddl() {
        return sink.dialect().ddl();
    }

    public Sink sink() {
        return sink;
    }

    public TableName name() {
        return name;
    }

    /** Null if there is none, as for the user's own statement. */
    public @Nullable Table existing() {
        return existing;
    }

    public boolean creates() {
        return creates;
    }

    public Target target() {
        return target;
    }

    /** Empty for the user's own statement. */
    public Optional<TableTarget> table() {
        return target instanceof TableTarget own ? Optional.of(own) : Optional.empty();
    }

    /** When a created table gets its primary key. */
    public enum Key {
        WITH_TABLE,
        AFTER_LOAD
    }

    /** The statements that give the table its shape. */
    public List<String> shaping(Key key) {
        return Stream.concat(
                        before.stream(),
                        draft != null ? draft.creation(key == Key.WITH_TABLE).stream() : Stream.empty())
                .toList();
    }

    /** Follows those statements, before the table is described again. */
    public void awaitShape(Session session) throws SQLException {
        if (creates) {
            sink.dialect().catalog().awaitKey(session, table);
        }
    }

    /** The statement by which DROP_DATA empties the table, if it does. */
    public List<String> emptying(List<ForeignKey> references) {
        if (existing == null || creates || sink.options().getDataSaveMode() != SinkOptions.DataSaveMode.DROP_DATA) {
            return List.of();
        }
        // TRUNCATE refuses a table that others refer to, and would take the rows that a policy hides.
        return List.of(
                references.isEmpty() && !existing.is(Table.Trait.ROW_SECURITY)
                        ? ddl().truncate(existing)
                        : "DELETE FROM " + sink.dialect().only(existing));
    }

    /** The statement that CUSTOM_PROCESSING runs first, if any. */
    public List<String> customSql() {
        String sql = sink.options().getCustomSql();
        return sql == null ? List.of() : List.of(Parameters.bare(Placeholders.fillSql(sql, shape, sink.dialect())));
    }

    /** All that a created table gets once it is loaded. */
    public List<DeferredDdl> deferredDdl(Key key) {
        return Stream.concat(indexes(key).stream(), carried().stream()).toList();
    }

    /** What it takes along from its source besides plain indexes. The target may yet refuse these. */
    public List<DeferredDdl> carried() {
        return draft == null ? List.of() : draft.owed();
    }

    public List<DeferredDdl> indexes(Key key) {
        List<DeferredDdl> deferred = new ArrayList<>();
        for (Index index : creates ? table.indexes() : List.<Index>of()) {
            boolean primary = index.role() == Index.Role.PRIMARY;
            String statement = !primary
                    ? ddl().addIndex(table, index)
                    : key == Key.WITH_TABLE ? "" : requireNonNull(draft).primaryKey();
            if (statement == null) {
                sink.dialect()
                        .notice(name + " goes without the " + (index.unique() ? "unique " : "") + "index "
                                + index.name() + " on " + String.join(", ", index.columns())
                                + ", since the target cannot index that");
            } else if (!statement.isEmpty()) {
                deferred.add(new DeferredDdl(
                        name,
                        primary
                                ? DeferredDdl.Stage.PRIMARY_KEY
                                : index.unique() ? DeferredDdl.Stage.UNIQUE : DeferredDdl.Stage.INDEX,
                        index.name(),
                        statement));
            }
        }
        return deferred;
    }

    /** The rights that its DDL needs. */
    public Grants.Access preparing() {
        return Grants.Access.to(
                name,
                creates || sink.stages()
                        ? Grants.Privilege.CREATE
                        : before.isEmpty() ? Grants.Privilege.TRUNCATE : Grants.Privilege.ALTER);
    }

    /** The rights that its rows need. */
    public Grants.Access writing() {
        return target.isKeyed()
                ? Grants.Access.to(name, Grants.Privilege.SELECT, Grants.Privilege.INSERT, Grants.Privilege.UPDATE)
                : Grants.Access.to(name, Grants.Privilege.SELECT, Grants.Privilege.INSERT);
    }

    /** The table that takes the rows until they replace the target's: its written columns, and its key. */
    public Table staging(TableName stagingName) {
        Load load = table().orElseThrow().load();
        List<Column> columns = load.columns().stream()
                .map(column -> new Column(
                        column.name(), column.type().needing(List.of()), column.nullable(), "", Column.Fill.WRITER))
                .toList();
        boolean keyed = !load.key().isEmpty()
                && load.table().columns(load.key()).stream().noneMatch(Column::nullable);
        return new Table(stagingName, columns, keyed ? List.of(Index.primary(load.key())) : List.of(), "");
    }

    /** The writer for that table, which like the target takes no value for a generated column. */
    public Target staged(Session session, TableName stagingName, Mapping.Typed typed) throws SQLException {
        Table staging = sink.describe(session, stagingName);
        if (staging == null) {
            throw new SyncException("the staging table of " + name + " has gone in the middle of the run");
        }
        List<Column> added = sink.options().isAddColumns()
                ? table().orElseThrow().load().columns().stream()
                        .filter(column -> staging.find(column.name()) < 0)
                        .toList()
                : List.of();
        if (!added.isEmpty() || !table().orElseThrow().load().names().containsAll(staging.columnNames())) {
            sink.dialect()
                    .notice(
                            "the rows for " + name
                                    + " differ in their columns, and under REPLACE_DATA those that lack one get NULL for it, not its default");
        }
        for (Column column : added) {
            session.execute(ddl().addColumn(stagingName, column));
        }
        return into(
                staging.with(Stream.of(
                                staging.columns(),
                                added,
                                table.columns().stream()
                                        .filter(column -> column.fill() == Column.Fill.GENERATED)
                                        .toList())
                        .flatMap(List::stream)
                        .toList()),
                typed);
    }

    /** Whether writing these rows a second time would leave the table as it is, or fail, but double nothing. */
    public boolean absorbsRepeats(Session session) throws SQLException {
        if (!(target instanceof TableTarget own)) {
            return target.isKeyed();
        }
        List<String> key = own.load().key();
        if (key.isEmpty()
                || (!own.isKeyed() && (table.keys().isEmpty() || sink.dialect().lacks(Dialect.Lack.ENFORCED_KEYS)))) {
            return false;
        }
        String nulls = table.columns(key).stream()
                .filter(column ->
                        column.nullable() && existing != null && !creates && existing.find(column.name()) >= 0)
                .map(column -> sink.dialect().isNull(sink.dialect().quote(column.name())))
                .collect(joining(" OR "));
        return nulls.isEmpty() || !sink.hasRows(session, table, " WHERE " + nulls);
    }

    /** Whether rows that it has now will still be there after the save modes. */
    public boolean keepsRows(Session session) throws SQLException {
        return target instanceof StatementTarget
                || (existing != null && !sink.options().empties() && sink.hasRows(session, existing));
    }

    /** What the table may do to the rows. */
    public List<String> warnings(Session session) throws SQLException {
        List<String> warnings =
                new ArrayList<>(table().map(own -> own.mapping().warnings()).orElse(List.of()));
        if (existing != null && !creates) {
            Catalog catalog = sink.dialect().catalog();
            Optional.ofNullable(catalog.weakness(session, name))
                    .ifPresent(weakness -> warnings.add(name + " may not get every row once: " + weakness));
            List<String> triggers = catalog.triggers(session, name);
            if (sink.options().suspendsTriggers()) {
                warnings.addAll(sink.dialect().triggerSwitch().warnings(session, name));
            } else if (!triggers.isEmpty()) {
                warnings.add(name + " has the trigger or rule " + String.join(", ", triggers)
                        + ", which may change the rows, or other tables");
            }
            if (existing.is(Table.Trait.ROW_SECURITY)) {
                warnings.add(
                        name
                                + " has row security, so it is written by batches, and only the rows that this user sees are updated or deleted");
            }
        }
        return warnings;
    }

    /** The sink's reject table, which is created if it is missing; null if it has none. */
    public @Nullable Rejects rejects(Session session, TargetNames names, String run) throws SQLException {
        String typed = sink.options().getRejectTable();
        if (typed == null) {
            return null;
        }
        TableName place = names.beside(typed, shape);
        Sink plain = new Sink(sink.database(), Options.of(null));
        TargetPlan plan = new TargetPlan(
                session,
                plain,
                Rejects.shape(place, plain.describe(session, place)),
                place,
                Stage.UNPREPARED,
                Mapping.Typed.BY_USER);
        try {
            session.execute(plan.shaping(Key.WITH_TABLE));
        } catch (SQLException e) {
            throw sink.database().failure(e, plan.preparing());
        }
        return new Rejects(sink, plan.table().orElseThrow(), shape, name, run);
    }
}
