package io.jdbcsync.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.jdbcsync.connection.Cancellation;
import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.DeferredDdl;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.Debts;
import io.jdbcsync.ledger.FillStore;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.ledger.TargetStore;
import io.jdbcsync.plan.DeleteScope;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Job;
import io.jdbcsync.plan.ObjectTransfer;
import io.jdbcsync.plan.Plan;
import io.jdbcsync.plan.Planner;
import io.jdbcsync.plan.Refill;
import io.jdbcsync.plan.TargetDatabase;
import io.jdbcsync.plan.TargetPlan;
import io.jdbcsync.plan.TargetRules;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.run.Completion;
import io.jdbcsync.run.SchemaSteps;
import io.jdbcsync.run.Verdict;
import io.jdbcsync.schema.References;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.write.Rejects;
import io.jdbcsync.write.TableTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares targets with their sources by the job's plan, and repairs them on request. */
public final class Verifier {
    static final int MOST_ROUNDS = 3;
    private static final int MOST_NOTICES = 10;

    private final Plan plan;
    private final Job job;
    private final Sink sink;
    private final TargetDatabase database;
    private final Map<TableName, List<Flow>> flows;
    private final Map<TableName, TargetPlan> targets = new HashMap<>();
    private final Set<TableName> refused = new HashSet<>();

    /** What is done about differences. */
    public enum Mode {
        COMPARE,
        REPAIR
    }

    private Verifier(Plan plan, List<Flow> own) {
        this.plan = plan;
        job = plan.job();
        sink = own.get(0).sink();
        database = plan.targets().of(sink);
        flows = own.stream().collect(groupingBy(Flow::target, LinkedHashMap::new, Collectors.toList()));
    }

    public static List<Verdict> verify(Job job, Mode mode) {
        if (job.sinks().stream().anyMatch(sink -> sink.statement() != null)) {
            throw SyncException.mistake("a sink with query has no table to compare; name its table instead");
        }
        for (int round = 1; ; round++) {
            try {
                return atOneSnapshot(job, mode);
            } catch (SyncException e) {
                if (e.failure() != Failure.SNAPSHOT_LOST || round == MOST_ROUNDS) {
                    throw e;
                }
                job.sinks().get(0).dialect().notice("the comparison starts again, since " + e.getMessage());
            }
        }
    }

    private static List<Verdict> atOneSnapshot(Job job, Mode mode) {
        try (Plan plan = new Planner(job).whole()) {
            List<Verdict> verdicts = new ArrayList<>();
            if (mode == Mode.REPAIR) {
                plan.targets().all().forEach(database -> Mender.refuseFollowed(plan, database));
            }
            for (Verifier verifier : of(plan, plan.flows())) {
                verdicts.addAll(
                        mode == Mode.REPAIR
                                ? verifier.repair()
                                : verifier.flows.keySet().stream()
                                        .map(name -> verifier.withObjects(
                                                name, verifier.comparison(name).judge(null), mode))
                                        .toList());
            }
            String hidden = plan.reading().tablePlans().stream()
                    .filter(TablePlan::hidesRows)
                    .map(TablePlan::label)
                    .collect(joining(", "));
            String why = "row security may hide rows of " + hidden
                    + " from this user, so only its owner, or a role with BYPASSRLS, can verify it whole";
            if (!hidden.isEmpty() && verdicts.stream().allMatch(verdict -> verdict.left() == 0)) {
                throw new SyncException("the rows that were compared are equal, but " + why);
            } else if (!hidden.isEmpty()) {
                job.sinks().get(0).dialect().notice(why);
            }
            return verdicts;
        }
    }

    /** One for each producer and database of these flows. */
    static List<Verifier> of(Plan plan, List<Flow> flows) {
        return flows.stream()
                .distinct()
                .collect(groupingBy(
                        flow -> List.of(flow.producer(), flow.database()), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(own -> new Verifier(plan, own))
                .toList();
    }

    private List<Flow> flows(TableName name) {
        return requireNonNull(flows.get(name));
    }

    /** No save mode applies here. */
    private TargetPlan target(TargetDatabase.Sessions sessions, Flow flow) throws SQLException {
        Session session = sessions.target();
        boolean exists = sink.describe(session, flow.target()) != null;
        return new TargetPlan(
                session,
                plan,
                flow,
                exists ? TargetPlan.Stage.PREPARED : TargetPlan.Stage.UNPREPARED,
                TargetRules.typed(followed(sessions, flow.target())));
    }

    /** What a job that follows a log knows of its target; null for any other job. */
    private @Nullable TargetEntry followed(TargetDatabase.Sessions sessions, TableName name) throws SQLException {
        return job.is(Job.Trait.FOLLOWS)
                ? requireNonNull(database.store())
                        .target(sessions.ledger(), name)
                        .orElse(null)
                : null;
    }

    private Comparison comparison(TableName name) {
        return database.ask(sessions -> {
                    List<TableTarget> tables = new ArrayList<>();
                    for (Flow flow : flows(name)) {
                        TargetPlan target = target(sessions, flow);
                        if (!target.shaping(TargetPlan.Key.WITH_TABLE).isEmpty()) {
                            if (job.is(Job.Trait.FOLLOWS)) {
                                return Optional.<Comparison>empty();
                            }
                            throw new SyncException(name
                                    + (target.creates()
                                            ? " does not exist in "
                                                    + sink.database().address() + ", so all rows are missing"
                                            : " lacks columns of the source")
                                    + "; copy it first, or give --repair");
                        } else if (requireNonNull(target.existing()).is(Table.Trait.ROW_SECURITY)) {
                            sink.dialect()
                                    .notice(name
                                            + " has row security, so only the rows that this user sees are compared");
                        }
                        targets.put(name, target);
                        tables.add(target.table().orElseThrow());
                        target.table().orElseThrow().mapping().warnings().forEach(sink.dialect()::notice);
                    }
                    return Optional.of(new Comparison(job, flows(name), tables));
                })
                // A follower plans anew, and then shapes the target.
                .orElseThrow(() ->
                        new SyncException(Failure.TRANSIENT, name + " or its source has just been altered", null));
    }

    private Verdict withObjects(TableName name, Verdict rows, Mode mode) {
        Flow flow = flows(name).get(flows(name).size() - 1);
        TargetPlan target = requireNonNull(targets.get(name));
        ObjectTransfer.warnings(job, flow, target).forEach(sink.dialect()::notice);
        ObjectTransfer objects = ObjectTransfer.of(job, flow, target);
        return objects == null ? rows : new ObjectCheck(objects).judge(rows, mode);
    }

    private List<Verdict> repair() {
        if (flows.values().stream().anyMatch(own -> own.get(0).sink().options().deletes())) {
            sink.dialect().notice("a repair applies no save mode: the tables stay, and only what differs is written");
        }
        database.stored();
        flows.values().forEach(own -> own.forEach(flow -> database.ask(sessions -> shape(sessions, flow))));
        References references = database.ask(sessions -> database.referencesNow(sessions.target(), flows.keySet()));
        Map<TableName, Verdict> found = new LinkedHashMap<>();
        Map<TableName, Long> left = new HashMap<>();
        Map<TableName, Long> changed = new HashMap<>();
        // What is left is found by comparing again, not by counting. A row that a delete made room for goes in at the
        // next round.
        Collection<TableName> suspects = flows.keySet();
        for (int round = 1; !suspects.isEmpty(); round++) {
            Map<TableName, TableRepair> repairs = new LinkedHashMap<>();
            try {
                for (TableName name : suspects) {
                    Comparison comparison = comparison(name);
                    TableRepair repair = tableRepair(name, comparison, references);
                    repairs.put(name, repair);
                    Verdict verdict = comparison.judge(round > MOST_ROUNDS ? null : repair);
                    repair.rest();
                    found.putIfAbsent(name, verdict);
                    // What a table has refused, it would only refuse again.
                    if (refused.contains(name)) {
                        requireNonNull(repairs.remove(name)).close();
                    }
                    left.put(name, verdict.left());
                }
                AtomicInteger notices = new AtomicInteger();
                suspects = apply(repairs, references, changed, (row, why) -> {
                    if (notices.incrementAndGet() <= MOST_NOTICES) {
                        sink.dialect().notice(row + why);
                    }
                });
            } finally {
                repairs.values().forEach(TableRepair::close);
            }
        }
        database.ask(sessions -> {
            new Completion(plan, database, sessions).complete(List.copyOf(flows.keySet()));
            return true;
        });
        plan.leftBehind()
                .forEach(gone -> sink.dialect()
                        .notice("the " + gone.kind() + " " + gone.name() + " is left behind, since " + gone.reason()));
        return found.entrySet().stream()
                .map(entry -> {
                    Verdict first = entry.getValue();
                    return withObjects(
                            entry.getKey(),
                            new Verdict(
                                    first.name(),
                                    first.target(),
                                    first.sourceRows(),
                                    first.targetRows(),
                                    first.missing(),
                                    first.extra(),
                                    first.different(),
                                    first.samples(),
                                    changed.getOrDefault(entry.getKey(), 0L),
                                    left.getOrDefault(entry.getKey(), 0L)),
                            Mode.REPAIR);
                })
                .toList();
    }

    private TableRepair tableRepair(TableName name, Comparison comparison, References references) {
        return new TableRepair(
                flows(name).get(0).sink(),
                new RowEditor(sink.dialect(), comparison.load(), references),
                database.ask(sessions -> Optional.ofNullable(undeletable(sessions, name, references)))
                        .orElse(null));
    }

    /** One round of a repair, with no look at what differs afterwards. The listener hears of the refused rows. */
    void mend(BiConsumer<String, String> listener) {
        References references = database.ask(sessions -> database.referencesNow(sessions.target(), flows.keySet()));
        Map<TableName, TableRepair> repairs = new LinkedHashMap<>();
        Map<TableName, Verdict> verdicts = new LinkedHashMap<>();
        try {
            for (TableName name : flows.keySet()) {
                Comparison comparison = comparison(name);
                TableRepair repair = tableRepair(name, comparison, references);
                repairs.put(name, repair);
                verdicts.put(name, comparison.judge(repair));
                repair.rest();
                if (repair.kept() != null) {
                    throw new SyncException(
                            repair.kept()
                                    + ", and the log will not tell which of them the source has deleted; delete them, or empty the table, and follow again");
                }
            }
            apply(repairs, references, new HashMap<>(), listener);
            // The objects are found by the target's rows.
            verdicts.forEach((name, verdict) -> withObjects(name, verdict, Mode.REPAIR));
        } finally {
            repairs.values().forEach(TableRepair::close);
        }
    }

    /** Creates a missing table or column, and the key that a killed copy still owed. */
    boolean shape(TargetDatabase.Sessions sessions, Flow flow) throws SQLException {
        new TargetRules(plan).refuseSource(sessions.target(), flow);
        new SchemaSteps(plan, plan.schema(flow), sessions.target()).setUp();
        TargetPlan target = target(sessions, flow);
        TargetStore store = database.stored().orElse(null);
        try {
            if (target.creates() && store != null) {
                store.ledger().create();
                FillStore fills = store.of(FillStore.REPAIR).fills();
                fills.erase(sessions.ledger(), flow.target(), fills.of(sessions.ledger(), flow.target()));
            }
            for (Debts debts : target.creates() ? database.debts(sessions) : List.<Debts>of()) {
                debts.cancel(flow.target());
            }
            sessions.target().execute(target.shaping(TargetPlan.Key.WITH_TABLE));
            database.debts(sessions).get(0).owe(target.carried());
            for (DeferredDdl index : target.indexes(TargetPlan.Key.WITH_TABLE)) {
                // Rows may meet by a unique index, while a plain one could only refuse a long value.
                if (index.stage() == DeferredDdl.Stage.INDEX
                        || (job.is(Job.Trait.FOLLOWS)
                                && !flow.shape().primaryKey().isEmpty())) {
                    database.debts(sessions).get(0).owe(List.of(index));
                } else {
                    sessions.target().execute(index.statement());
                }
            }
        } catch (SQLException e) {
            throw sink.database().failure(e, target.preparing());
        }
        return new Completion(plan, database, sessions).buildKey(flow.target());
    }

    /** Why rows that the source does not show may still be right; null if they cannot be. */
    private @Nullable String undeletable(TargetDatabase.Sessions sessions, TableName name, References references)
            throws SQLException {
        List<Flow> own = flows(name);
        TargetEntry entry = followed(sessions, name);
        boolean allOurs = entry != null && entry.isAllOwn();
        if (own.stream().anyMatch(flow -> flow.source().hidesRows())) {
            return "row security may hide them in the source";
        } else if (job.source().isCumulative()
                || own.stream().anyMatch(flow -> !flow.source().isWhole())
                || own.stream()
                        .flatMap(flow -> flow.destination().transforms().stream())
                        .anyMatch(step -> !allOurs && !"".equals(step.condition()))) {
            return "they may lie outside the source's query, filter or files";
        } else if (plan.flows().stream()
                .anyMatch(flow -> flow.target().equals(name)
                        && !own.contains(flow)
                        && flow.sink().database().sharesServerWith(sink.database()))) {
            return "another producer writes there too";
        } else if (DeleteScope.partitionAmongTargets(sessions.target(), plan, own.get(0)) != null) {
            return "one of its partitions is filled from another table";
        }
        for (ForeignKey key : references.to(name)) {
            Table child = key.cascades() ? sink.describe(sessions.target(), key.child()) : null;
            if (key.cascades() && (child == null || child.is(Table.Trait.ROW_SECURITY))) {
                return "deleting them could change rows of " + key.child() + " that this user cannot see";
            }
        }
        List<Refill> refills =
                own.stream().map(flow -> new Refill(plan, flow, sessions)).toList();
        return refills.get(0).fills().stream()
                .filter(fill -> fill.hasRows() && refills.stream().noneMatch(refill -> refill.isOfSameTable(fill)))
                .findFirst()
                .map(fill -> "it also holds rows of " + fill.from())
                .orElse(null);
    }

    /** Answers the tables that it may have touched. */
    private Collection<TableName> apply(
            Map<TableName, TableRepair> repairs,
            References references,
            Map<TableName, Long> changed,
            BiConsumer<String, String> listener) {
        List<TableName> due = repairs.keySet().stream()
                .filter(name -> requireNonNull(repairs.get(name)).waiting()
                                + requireNonNull(repairs.get(name)).unfit().rows()
                        > 0)
                .sorted(Comparator.comparing(references::depth))
                .toList();
        Map<TableRepair, Rejects> rejects = new HashMap<>();
        boolean reaches = false;
        for (TableName name : due) {
            TableRepair repair = requireNonNull(repairs.get(name));
            TargetPlan target = requireNonNull(targets.get(name));
            announce(name, repair);
            reaches |= database.ask(sessions -> {
                Optional.ofNullable(target.rejects(
                                sessions.target(),
                                database.names(target.sink()),
                                plan.run().uid()))
                        .ifPresent(found -> rejects.put(repair, found));
                target.warnings(sessions.target()).forEach(sink.dialect()::notice);
                return repair.editor().isReferenced()
                        || !sink.dialect()
                                .catalog()
                                .triggers(sessions.target(), name)
                                .isEmpty();
            });
        }
        Repair repair = new Repair(
                job.transactions(), sink, due.stream().map(repairs::get).toList(), rejects::get, listener);
        Map<TableRepair, Long> counts = repair.run();
        if (!due.isEmpty()) {
            // Before they are compared again, so that a crash cannot take rows that were called equal.
            sink.database()
                    .run(
                            Database.Role.LEDGER,
                            session -> sink.dialect().awaitDurable(session, Cancellation.current()::sleep));
        }
        due.forEach(name -> changed.merge(name, counts.getOrDefault(repairs.get(name), 0L), Long::sum));
        due.stream()
                .filter(name -> repair.hasRefused(requireNonNull(repairs.get(name))))
                .forEach(refused::add);
        return reaches ? flows.keySet() : due;
    }

    /** Voids the runs that would write the repaired rows again, where no key would tell. */
    private void announce(TableName name, TableRepair repair) {
        TargetStore store = database.store();
        boolean appends = Stream.of(TableRepair.Edit.ADD, TableRepair.Edit.UPSERT, TableRepair.Edit.APPEND)
                        .anyMatch(edit -> repair.pending(edit).rows() > 0)
                && !database.ask(sessions -> requireNonNull(targets.get(name)).absorbsRepeats(sessions.target()));
        if (store == null
                || !(store.ledger().exists() || (appends && store.ledger().obstacle() == null))) {
            return;
        }
        store.ledger().create();
        FillStore fills = store.of(FillStore.REPAIR).fills();
        for (Flow flow : flows(name)) {
            database.ask(sessions -> {
                Refill refill = new Refill(plan, flow, sessions);
                fills.voidRuns(
                        sessions.ledger(),
                        refill.fills().stream()
                                .filter(fill -> refill.isOfSameTable(fill)
                                        && (appends
                                                || (fill.entry() != null
                                                        && fill.entry().state() == TargetEntry.State.PREPARED)))
                                .toList());
                if (appends) {
                    fills.add(sessions.ledger(), name, refill.repair());
                }
                return true;
            });
        }
    }
}
