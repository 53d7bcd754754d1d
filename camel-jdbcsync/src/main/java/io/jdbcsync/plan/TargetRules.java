package io.jdbcsync.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.jdbcsync.connection.Database;
import io.jdbcsync.connection.Parallelism;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.Fill;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.options.SinkOptions;
import io.jdbcsync.schema.Design;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.schema.TypeRule;
import io.jdbcsync.write.Mapping;
import io.jdbcsync.write.TableTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Plans a flow's target, and holds it against all that could lose, double or harm a row. */
public record TargetRules(Plan plan) {
    /** Plans every flow that is sure to run, before anything is written. */
    void survey(Function<Flow, @Nullable TargetEntry> entries) {
        Job job = plan.job();
        refuseFoldedNames();
        refuseMerges();
        refuseUnknownColumns();
        noteIdleTypeRules();
        plan.targets().all().forEach(TargetDatabase::stored);
        Map<List<Object>, List<Fill>> fills = new ConcurrentHashMap<>();
        for (TargetDatabase database : plan.targets().all()) {
            List<Flow> flows = plan.flows().stream()
                    .filter(flow -> flow.database().equals(database))
                    .toList();
            if (job.is(Job.Trait.OPAQUE)) {
                flows.forEach(flow -> database.ask(sessions -> {
                    plan.sourceTables().refuse(sessions.target(), flow);
                    return true;
                }));
            } else {
                Iterator<Plan.Outcome> outcomes = Parallelism.survey(
                                job.options(),
                                database.database(),
                                Database.Role.LEDGER,
                                flows,
                                Flow::target,
                                flow -> database.ask(sessions -> outcome(sessions, flow, entries.apply(flow), fills)))
                        .iterator();
                flows.forEach(flow -> plan.found(flow, outcomes.next()));
            }
        }
        listLeftBehind(entries);
    }

    /** Tells the plan what the source's schema has and the targets neither have nor will get. */
    public void listLeftBehind(Function<Flow, @Nullable TargetEntry> entries) {
        for (TargetDatabase database : plan.job().source().database() == null
                ? List.<TargetDatabase>of()
                : plan.targets().all()) {
            plan.schemas(database)
                    .forEach(schema -> database.ask(
                                    sessions -> new SchemaListing(plan, schema, sessions, entries).list())
                            .forEach(plan::leave));
        }
    }

    private Plan.Outcome outcome(
            TargetDatabase.Sessions sessions,
            Flow flow,
            @Nullable TargetEntry entry,
            Map<List<Object>, List<Fill>> fills)
            throws SQLException {
        TargetPlan target = null;
        try {
            target = target(sessions.target(), flow, entry);
            List<String> warnings = new ArrayList<>(check(sessions, flow, target, entry));
            Refill refill = new Refill(plan, flow, sessions);
            List<Object> key = List.of(flow.database(), flow.target());
            if (!fills.containsKey(key)) {
                fills.put(key, refill.fills());
            }
            warnings.addAll(refill.check(target, requireNonNull(fills.get(key))));
            return new Plan.Outcome(target, warnings, List.of());
        } catch (SyncException e) {
            if (e.failure() == Failure.TRANSIENT) {
                throw e;
            }
            return new Plan.Outcome(target, List.of(), List.of(e));
        }
    }

    /** @param entry the target's state in the ledger, if it has one */
    public TargetPlan target(Session session, Flow flow, @Nullable TargetEntry entry) throws SQLException {
        return new TargetPlan(
                session,
                plan,
                flow,
                isPrepared(entry) ? TargetPlan.Stage.PREPARED : TargetPlan.Stage.UNPREPARED,
                typed(entry));
    }

    public static Mapping.Typed typed(@Nullable TargetEntry entry) {
        return entry != null && entry.is(TargetEntry.Fact.CREATED) ? Mapping.Typed.BY_US : Mapping.Typed.BY_USER;
    }

    private boolean isPrepared(@Nullable TargetEntry entry) {
        return entry != null && entry.isPreparedBy(plan.run());
    }

    public void refuseSource(Session session, Flow flow) throws SQLException {
        plan.sourceTables().refuse(session, flow);
    }

    /** Fails with what stops the job, and answers the warnings. */
    public List<String> check(
            TargetDatabase.Sessions sessions, Flow flow, TargetPlan target, @Nullable TargetEntry entry)
            throws SQLException {
        Session session = sessions.target();
        Sink sink = flow.sink();
        plan.sourceTables().refuse(session, flow);
        if (target.creates() && !sink.dialect().grants().mayCreate(session, flow.target())) {
            throw new SyncException("the user lacks the CREATE privilege for " + flow.target() + ".\n"
                    + sink.database().advice(target.preparing()));
        } else if (!isPrepared(entry)) {
            DeleteScope.prove(session, plan, flow, target);
        }
        if (flow.source().rereads()
                && !(target.target().isKeyed() && target.absorbsRepeats(session))
                && !new Refill(plan, flow, sessions).isKeyOwed()) {
            throw new SyncException(
                    flow.target()
                            + " has no key to upsert every row by, and cursorOverlap or a NULL in cursorColumn makes each run read some rows again; give it one without NULLs, or name one with primaryKeys");
        }
        TableTarget table = target.table().orElse(null);
        String obstacle = table == null || target.creates()
                ? null
                : sink.dialect().catalog().obstacle(session, table.load());
        if (obstacle != null) {
            throw new SyncException(obstacle);
        }
        if (table != null
                && table.parsesKeys()
                && table.isKeyed()
                && !plan.job().is(Job.Trait.OPAQUE)) {
            KeyCollisions.refuse(plan.job(), flow, table);
        }
        List<String> warnings = new ArrayList<>(target.warnings(session));
        warnings.addAll(ObjectTransfer.warnings(plan.job(), flow, target));
        if (flow.source().hidesRows()) {
            warnings.add("row security may hide rows of " + flow.source().label()
                    + " from this user, and only those that it shows are copied");
        }
        if (table != null
                && table.isKeyed()
                && flow.shape().keys().isEmpty()
                && !flow.source().table().keys().isEmpty()) {
            warnings.add("the transforms leave " + flow.source().label() + " without its key, so rows that agree in "
                    + String.join(", ", table.load().key()) + " replace each other in " + flow.target());
        }
        return warnings;
    }

    /** Whether a chunk that is written twice leaves each row once. */
    public static boolean isAtLeastOnceSafe(TargetPlan target) {
        return target.target().isKeyed()
                && target.table().stream()
                        .allMatch(table -> table.load().key().stream()
                                .noneMatch(name ->
                                        table.load().table().column(name).nullable()
                                                && table.mapping().source(name).nullable()));
    }

    private void refuseMerges() {
        Map<TableName, List<Flow>> byName = plan.flows().stream()
                .filter(flow -> flow.sink().statement() == null)
                .collect(groupingBy(Flow::target));
        for (List<Flow> flows : byName.values()) {
            IdentityHashMap<Job.Destination, Flow> firsts = new IdentityHashMap<>();
            for (Flow flow : flows) {
                Flow first = firsts.putIfAbsent(flow.producer(), flow);
                if (first != null) {
                    refuseMerge(first, flow);
                }
            }
            List<Flow> distinct = List.copyOf(firsts.values());
            for (int i = 1; i < distinct.size() && !plan.job().is(Job.Trait.OPAQUE); i++) {
                Flow flow = distinct.get(i);
                distinct.subList(0, i).forEach(other -> refuseTwice(other, flow));
            }
        }
    }

    private static void refuseMerge(Flow first, Flow second) {
        TableName one = first.shape().name();
        TableName other = second.shape().name();
        if (!saveModes(first).equals(saveModes(second))) {
            throw SyncException.mistake(one + " and " + other + " both go into " + first.target()
                    + ", so they need the same schemaSaveMode, dataSaveMode and customSql");
        } else if (one.equals(other)) {
            return;
        } else if (first.sink().all().connection().getTable() == null
                && second.sink().all().connection().getTable() == null
                && one.database().equals(other.database())) {
            throw new SyncException(one + " and " + other + " would both go into " + first.target()
                    + "; keep them apart with "
                    + (one.schema().equals(other.schema()) ? "a job for each" : "table=${schema_name}.${table_name}")
                    + ", or merge them with table=" + first.target().name());
        }
        first.sink()
                .dialect()
                .notice("several tables go into " + first.target()
                        + "; if it has a key, rows with the same key replace each other");
    }

    private static List<@Nullable Object> saveModes(Flow flow) {
        SinkOptions options = flow.sink().options();
        return Arrays.asList(options.getSchemaSaveMode(), options.getDataSaveMode(), options.getCustomSql());
    }

    private static void refuseTwice(Flow first, Flow second) {
        if (first.source().equals(second.source())
                && first.destination().transforms().equals(second.destination().transforms())
                && second.sink().options().getDataSaveMode() != SinkOptions.DataSaveMode.APPEND_DATA
                && first.sink().database().sharesServerWith(second.sink().database())) {
            throw SyncException.mistake(first.target() + " in "
                    + first.sink().database().address() + " is named twice as the target of the same rows");
        }
    }

    private void refuseUnknownColumns() {
        for (List<Flow> flows : plan.flows().stream()
                .filter(flow -> !plan.job().is(Job.Trait.OPAQUE)
                        && flow.sink().options().getColumnTypes() != null)
                .collect(groupingBy(flow ->
                        Arrays.asList(flow.producer(), flow.sink().options().getColumnTypes())))
                .values()) {
            Set<String> columns = flows.stream()
                    .flatMap(flow -> flow.shape().columnNames().stream())
                    .map(name -> name.toLowerCase(Locale.ROOT))
                    .collect(toSet());
            for (List<String> path :
                    Design.columnTypes(flows.get(0).sink().options()).keySet()) {
                String column = path.get(path.size() - 1);
                if (!columns.contains(column.toLowerCase(Locale.ROOT))) {
                    throw new SyncException(
                            "columnTypes names " + column + ", which no table has" + Names.suggestion(column, columns));
                }
            }
        }
    }

    /** Two names that differ only in case are one under tableIde, whatever else the sink's table option says. */
    private void refuseFoldedNames() {
        Map<List<Object>, TableName> firsts = new HashMap<>();
        for (Flow flow : plan.flows()) {
            SinkOptions.FieldIde ide = flow.sink().options().getTableIde();
            String template = flow.sink().all().connection().getTable();
            TableName name = flow.shape().name();
            if (ide != SinkOptions.FieldIde.ORIGINAL && (template == null || template.contains("${table_"))) {
                TableName first = firsts.putIfAbsent(
                        List.of(flow.database(), flow.target(), name.name().toLowerCase(Locale.ROOT)), name);
                if (first != null && !first.name().equals(name.name())) {
                    throw new SyncException(
                            first + " and " + name + " would both go into " + flow.target() + " under tableIde=" + ide
                                    + "; leave one out with excludeTable, and copy it under another name");
                }
            }
        }
    }

    private void noteIdleTypeRules() {
        plan.flows().stream()
                .filter(flow -> flow.sink().options().getTypeRules() != null
                        && !plan.job().is(Job.Trait.OPAQUE))
                .collect(groupingBy(flow -> String.valueOf(flow.sink().options().getTypeRules())))
                .forEach((rules, flows) -> {
                    Set<Type> types = flows.stream()
                            .flatMap(flow -> flow.shape().columns().stream())
                            .map(Column::type)
                            .collect(toSet());
                    TypeRule.parse(rules).stream()
                            .filter(rule -> types.stream().noneMatch(rule::matches))
                            .forEach(rule -> flows.get(0)
                                    .sink()
                                    .dialect()
                                    .notice("typeRules names " + rule.from() + ", which no column has"
                                            + Names.suggestion(
                                                    rule.from(),
                                                    types.stream()
                                                            .map(Type::toString)
                                                            .toList())));
                });
    }
}
