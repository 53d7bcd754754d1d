package io.jdbcsync.run;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Ddl;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.Debts;
import io.jdbcsync.ledger.Fill;
import io.jdbcsync.ledger.RunStore;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.ledger.TargetStore;
import io.jdbcsync.options.SinkOptions;
import io.jdbcsync.plan.DeleteScope;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Job;
import io.jdbcsync.plan.ObjectTransfer;
import io.jdbcsync.plan.Plan;
import io.jdbcsync.plan.Refill;
import io.jdbcsync.plan.TargetDatabase;
import io.jdbcsync.plan.TargetPlan;
import io.jdbcsync.plan.TargetRules;
import io.jdbcsync.schema.References;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.write.Rejects;
import io.jdbcsync.write.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prepares a run's targets under the job's lock: claim each, apply the save modes, mark it. Each step is safe to repeat. */
final class Preparer {
    private final Run run;
    private final Plan plan;
    private final TargetRules rules;
    private final Map<List<Object>, Ready> ready = new ConcurrentHashMap<>();
    private final Map<List<Object>, Lock> turns = new ConcurrentHashMap<>();
    private final Map<TargetDatabase, Companions> companions = new ConcurrentHashMap<>();
    // What a ledger would hold, for the targets that have none.
    private final Map<TargetDatabase, Map<TableName, TargetEntry>> unstored = new ConcurrentHashMap<>();

    /** How much of a chunk reaches a producer at once. */
    enum Portion {
        WHOLE,
        /** It has no receipt. */
        PIECE
    }

    /**
     * A target that is prepared, for rows of one shape.
     *
     * @param alone whether no other rows of the job go there
     * @param comparing whether its rows are read, so that only those which differ are written
     * @param turns held by each write, where two at once could both find a key missing
     */
    record Ready(
            TargetEntry entry,
            TargetPlan plan,
            Target target,
            @Nullable Rejects rejects,
            @Nullable ObjectTransfer objects,
            boolean alone,
            AtomicBoolean upserting,
            AtomicBoolean comparing,
            @Nullable Lock turns) {}

    Preparer(Run run, Plan plan) {
        this.run = run;
        this.plan = plan;
        rules = new TargetRules(plan);
    }

    Collection<TargetEntry> unstored(TargetDatabase database) {
        return unstored.getOrDefault(database, Map.of()).values();
    }

    Ready ready(Flow flow, Portion portion) {
        List<Object> key = key(flow, portion);
        Ready known = ready.get(key);
        if (known != null) {
            return known;
        }
        Companions others = companions.computeIfAbsent(flow.database(), database -> new Companions(run, database));
        synchronized (others) {
            if (portion == Portion.WHOLE && !ready.containsKey(key)) {
                others.prepare(flow, (sessions, other) -> ready(sessions, other, portion))
                        .forEach(one ->
                                ready.putIfAbsent(key(one.getKey(), portion), withLocks(one.getKey(), one.getValue())));
            }
            return ready.computeIfAbsent(
                    key,
                    unknown -> withLocks(flow, flow.database().locked(sessions -> ready(sessions, flow, portion))));
        }
    }

    /** Files of one shape that go into one table share what is ready. */
    private List<Object> key(Flow flow, Portion portion) {
        return List.of(flow.sink(), flow.sourceId(plan.job()), flow.shape(), flow.target(), portion);
    }

    /** Not under the job's lock, since on Greenplum that holds the whole table of locks. */
    private static Ready withLocks(Flow flow, Ready ready) {
        TargetStore store = flow.database().store();
        if (store != null && (ready.turns() != null || flow.sink().options().getRejectTable() != null)) {
            store.ledger().database().run(Database.Role.LEDGER, session -> {
                store.ledger().provideLock(session, store.id(flow.target()));
                store.ledger().provideLock(session, Names.digest(store.job(), "rejects"));
            });
        }
        return ready;
    }

    private Ready ready(TargetDatabase.Sessions sessions, Flow flow, Portion portion) throws SQLException {
        Session session = sessions.target();
        Refill refill = new Refill(plan, flow, sessions);
        TargetEntry entry = entry(sessions, flow, flow.target());
        boolean prepared = entry != null && entry.isPreparedBy(plan.run());
        // They are read first, so that none of them is newer than what is then seen of the table.
        List<Fill> fills = prepared ? List.of() : refill.fills();
        if (!prepared) {
            SchemaSteps schema = new SchemaSteps(plan, plan.schema(flow), session);
            schema.clear();
            schema.setUp();
            for (Flow parent : plan.schema(flow).parents(session, flow)) {
                ready(sessions, parent, portion);
            }
        }
        TargetPlan target = rules.target(session, flow, entry);
        if (plan.outcome(flow) == null && !(prepared && !plan.job().is(Job.Trait.OPAQUE))) {
            rules.check(sessions, flow, target, entry).forEach(flow.sink().dialect()::notice);
            refill.check(target, fills).forEach(flow.sink().dialect()::notice);
        }
        refuseWithoutReceipts(flow, target, portion);
        boolean alone = portion == Portion.WHOLE && flow.database().hasOneStream(flow.target());
        if (entry == null || !prepared) {
            entry = shape(
                    sessions,
                    flow,
                    target,
                    entry,
                    fills,
                    alone && buildsKeyLater(flow, target) ? TargetPlan.Key.AFTER_LOAD : TargetPlan.Key.WITH_TABLE);
            boolean keyBuilt =
                    !target.creates() && new Completion(plan, flow.database(), sessions).buildKey(flow.target());
            if (keyBuilt || !target.shaping(TargetPlan.Key.WITH_TABLE).isEmpty()) {
                target = rules.target(session, flow, entry.in(TargetEntry.State.PREPARED));
            }
            entry = mark(sessions, flow, target, entry, fills);
        } else if (execute(sessions, target, target.shaping(TargetPlan.Key.WITH_TABLE))) {
            target = rules.target(session, flow, entry);
        }
        register(sessions, flow, target, refill);
        ObjectTransfer objects = ObjectTransfer.of(plan.job(), flow, target);
        if (objects != null) {
            objects.prepare(session);
        }
        boolean races = target.table()
                .filter(table -> table.isKeyed()
                        && !table.load().isIndexed()
                        && !(alone && table.load().is(Load.Trait.DISTINCT)))
                .isPresent();

        return new Ready(
                entry,
                target,
                entry.is(TargetEntry.Fact.STAGED)
                        ? target.staged(session, flow.staging(), TargetRules.typed(entry))
                        : target.target(),
                target.rejects(
                        session, flow.database().names(flow.sink()), plan.run().uid()),
                objects,
                alone,
                new AtomicBoolean(),
                new AtomicBoolean(portion == Portion.WHOLE && ChunkWriter.compares(session, flow, target, entry)),
                races
                        ? turns.computeIfAbsent(List.of(flow.database(), flow.target()), unknown -> new ReentrantLock())
                        : null);
    }

    private static void refuseWithoutReceipts(Flow flow, TargetPlan target, Portion portion) {
        String lazy = flow.sink().dialect().lazyCommits();
        if (portion == Portion.PIECE && !target.target().isKeyed()) {
            throw new SyncException(
                    flow.target()
                            + " has no key to upsert by, and pieces of a chunk have no receipt, so a resumed run would double them; send the producer the Rows whole, or give it one, or name one with primaryKeys");
        } else if (portion == Portion.PIECE && lazy != null) {
            flow.sink()
                    .dialect()
                    .notice(
                            lazy
                                    + ", and pieces of a chunk have no receipt, so a crash of the server can lose some unnoticed");
        } else if (!flow.sink().options().isReceipts()
                && flow.source().chunks() > 1
                && !TargetRules.isAtLeastOnceSafe(target)) {
            throw new SyncException(
                    flow.target()
                            + " has no key to upsert by, so with receipts=false it must be one chunk; set enableConcurrentRead=false");
        }
    }

    private @Nullable TargetEntry entry(TargetDatabase.Sessions sessions, Flow flow, TableName name)
            throws SQLException {
        TargetStore store = flow.database().store();
        return store == null
                ? unstored.getOrDefault(flow.database(), Map.of()).get(name)
                : store.target(sessions.ledger(), name).orElse(null);
    }

    private void save(Session ledger, Flow flow, TargetEntry entry) throws SQLException {
        TargetStore store = flow.database().store();
        if (store == null) {
            unstored.computeIfAbsent(flow.database(), unknown -> new ConcurrentHashMap<>())
                    .put(entry.table(), entry);
        } else {
            store.save(ledger, entry);
        }
    }

    private TargetEntry claimed(TableName name) {
        return new TargetEntry(name, plan.run().uid(), plan.run().scope(), TargetEntry.State.CLAIMED, Set.of());
    }

    /** A key that is built afterwards refuses nothing meanwhile, so no row may be able to repeat it. */
    private static boolean buildsKeyLater(Flow flow, TargetPlan target) {
        SinkOptions options = flow.sink().options();
        return target.creates()
                && flow.sink().dialect().ddl().buildsKeyAfterLoad()
                && flow.source().chunks() > 1
                && flow.source().isCutByPrimaryKey()
                && !flow.source().rereads()
                && !flow.shape().primaryKey().isEmpty()
                && !flow.sink().stages()
                && options.isReceipts()
                && Stream.of(
                                options.getPrimaryKeys(),
                                options.getColumnTypes(),
                                options.getTypeRules(),
                                options.getRejectTable(),
                                options.getCustomSql())
                        .allMatch(Objects::isNull);
    }

    /** Claims the target, and creates, alters or empties it. */
    private TargetEntry shape(
            TargetDatabase.Sessions sessions,
            Flow flow,
            TargetPlan target,
            @Nullable TargetEntry before,
            List<Fill> fills,
            TargetPlan.Key key)
            throws SQLException {
        run.checkCurrent(flow.database().store(), sessions.ledger());
        Session session = sessions.target();
        Sink sink = flow.sink();
        TargetStore store = flow.database().store();
        if (before != null
                && before.state() == TargetEntry.State.VOID
                && plan.job().sinks().contains(sink)) {
            throw RunStore.replaced();
        }
        DeleteScope.prove(session, plan, flow, target);
        TargetEntry entry = claimed(flow.target())
                .with(TargetEntry.Fact.STATEMENT, target.table().isEmpty())
                .with(TargetEntry.Fact.STAGED, sink.stages())
                .with(
                        TargetEntry.Fact.BEGAN_EMPTY_EARLIER,
                        plan.job().is(Job.Trait.FOLLOWS) && before != null && before.isAllOwn())
                .with(
                        TargetEntry.Fact.CREATED,
                        target.creates() || (before != null && before.is(TargetEntry.Fact.CREATED)));
        References references = flow.database().references(session);
        List<String> statements = new ArrayList<>(target.shaping(key));
        for (Debts debts : target.creates() ? flow.database().debts(sessions) : List.<Debts>of()) {
            debts.cancel(flow.target());
        }
        if (store == null) {
            target.indexes(key).forEach(deferred -> statements.add(deferred.statement()));
            flow.database().debts(sessions).get(0).owe(target.carried());
        } else {
            claim(
                    sessions.ledger(),
                    store,
                    entry,
                    before,
                    fills,
                    target.creates() || (sink.options().empties() && !sink.stages()) ? fills : List.of());
            loosen(sessions, flow, references);

            store.debts(sessions.ledger()).owe(target.deferredDdl(key));
        }
        statements.addAll(
                target.emptying(store == null ? references.to(flow.target()) : references.fromOutside(flow.target())));
        Ddl ddl = sink.dialect().ddl();
        if ((sink.stages() || (before != null && before.is(TargetEntry.Fact.STAGED)))
                && sink.describe(session, flow.staging()) != null) {
            statements.add(ddl.drop(flow.staging()));
        }
        statements.addAll(sink.stages() ? ddl.create(target.staging(flow.staging())) : List.of());
        execute(sessions, target, statements);
        target.awaitShape(session);
        if (sink.stages()) {
            sink.dialect().catalog().awaitKey(session, target.staging(flow.staging()));
        }
        String weakness = target.creates() && sink.options().getTableOptions() != null
                ? sink.dialect().catalog().weakness(session, flow.target())
                : null;
        if (weakness != null) {
            sink.dialect().notice(flow.target() + " may not get every row once: " + weakness);
        }
        return entry;
    }

    /** Answers whether there was anything to run. */
    private static boolean execute(TargetDatabase.Sessions sessions, TargetPlan target, List<String> statements)
            throws SQLException {
        Session session = sessions.target();
        if (statements.isEmpty()) {
            return false;
        }
        sessions.held().run();
        try {
            session.begin();
            // Emptying fires triggers too.
            target.sink().writing(session, target.creates() ? List.of() : List.of(target.name()), () -> {
                for (String statement : statements) {
                    session.executeSlow(statement);
                }
                return true;
            });
            session.commit();
            return true;
        } catch (SQLException e) {
            SyncException failure = target.sink().database().failure(e, target.preparing());
            if (failure.failure() == Failure.TRANSIENT || target.existing() != null || !target.creates()) {
                throw failure;
            }
            session.rollback();
            // Another job may have created it meanwhile.
            throw target.sink().describe(session, target.name()) != null
                            && !target.sink().stages()
                    ? failure.as(Failure.TRANSIENT)
                    : failure;
        }
    }

    /** @param erased the fills whose rows are about to go */
    private void claim(
            Session ledger,
            TargetStore store,
            TargetEntry entry,
            @Nullable TargetEntry before,
            List<Fill> fills,
            List<Fill> erased)
            throws SQLException {
        ledger.begin();
        store.save(ledger, entry);
        if (before != null && (!before.scope().equals(entry.scope()) || before.state() == TargetEntry.State.VOID)) {
            // An increment rests on the rows of earlier runs, so a later start must be able to miss them.
            Set<String> sources = !plan.job().hasCursor() ? new HashSet<>() : store.sourcesEver(ledger, before);
            sources.removeIf(source -> !run.isIncrement(source));
            store.fills()
                    .close(
                            ledger,
                            entry.table(),
                            fills.stream()
                                    .filter(fill -> fill.job().equals(store.job()))
                                    .toList());
            store.pruneReceipts(ledger, before);
            store.noteEarlier(ledger, entry, sources);
        }
        store.fills().erase(ledger, entry.table(), erased);
        ledger.commit();
    }

    /** The user's own statement commits with the mark, so that it runs once. */
    private TargetEntry mark(
            TargetDatabase.Sessions sessions, Flow flow, TargetPlan target, TargetEntry claimed, List<Fill> fills)
            throws SQLException {
        Session session = sessions.target();
        TargetStore store = flow.database().store();
        String sql = flow.sink().options().getCustomSql();
        TargetEntry once = sql == null || sql.contains("${")
                ? null
                : claimed(TableName.of("custom " + Names.digest(sql).substring(0, 8)))
                        .with(TargetEntry.Fact.STATEMENT, true)
                        .in(TargetEntry.State.PREPARED);
        boolean due = once == null || isFirst(sessions, flow, once);
        session.begin();
        session.execute(due ? target.customSql() : List.of());
        Table table = target.existing();
        boolean empty = table != null && !flow.sink().hasRows(session, table);
        TargetEntry entry = claimed.with(
                        TargetEntry.Fact.BEGAN_EMPTY, empty || flow.sink().stages())
                .in(TargetEntry.State.PREPARED);
        sessions.commit(ledger -> {
            if (store != null && empty) {
                store.fills()
                        .erase(
                                ledger,
                                flow.target(),
                                fills.stream().filter(Fill::hasRows).toList());
            }
            for (TargetEntry marked : once == null ? List.of(entry) : List.of(entry, once)) {
                save(ledger, flow, marked);
            }
        });
        return entry;
    }

    /** Whether a statement that names no one table is still to run. If so, every table that it may name is made to exist. */
    private boolean isFirst(TargetDatabase.Sessions sessions, Flow flow, TargetEntry once) throws SQLException {
        TargetEntry ran = entry(sessions, flow, once.table());
        if (ran != null && ran.isPreparedBy(plan.run())) {
            return false;
        }
        for (Flow other : plan.flows()) {
            if (other.producer().sink().equals(flow.producer().sink())
                    && Objects.equals(
                            other.sink().options().getCustomSql(),
                            flow.sink().options().getCustomSql())
                    && !other.target().equals(flow.target())
                    && plan.outcome(other) != null) {
                TargetEntry entry = entry(sessions, other, other.target());
                if (entry != null && entry.isPreparedBy(plan.run())) {
                    return false;
                }
                List<Fill> fills = new Refill(plan, other, sessions).fills();
                TargetPlan target = rules.target(sessions.target(), other, entry);
                if (target.creates()) {
                    shape(sessions, other, target, entry, fills, TargetPlan.Key.WITH_TABLE);
                }
            }
        }
        return true;
    }

    /** Records what the flow fills its target with. Of two jobs that set out to append the same rows, only one goes on. */
    private static void register(TargetDatabase.Sessions sessions, Flow flow, TargetPlan target, Refill refill)
            throws SQLException {
        TargetStore store = flow.database().store();
        if (store == null) {
            return;
        }
        store.fills().add(sessions.ledger(), flow.target(), refill.fill());
        List<Fill> fills = !flow.sink().leavesRerunsOpen() || refill.isKeyed(target) ? List.of() : refill.fills();
        if (!fills.stream().allMatch(refill::isOwn)) {
            sessions.ledger().begin();
            store.fills().voidRuns(sessions.ledger(), refill.rivals(fills));
            refill.check(
                    target,
                    refill.fills().stream()
                            .filter(fill -> !refill.isOwn(fill) || fill.isCurrent())
                            .toList());
            sessions.ledger().commit();
        }
    }

    /** Drops, until the end of the run, the foreign keys that no order of writing can satisfy or that forbid emptying. */
    private void loosen(TargetDatabase.Sessions sessions, Flow flow, References references) throws SQLException {
        Sink sink = flow.sink();
        Dialect dialect = sink.dialect();
        Loosening loosening = new Loosening(plan, flow.database());
        boolean emptiedNow = sink.options().empties() && !sink.stages();
        for (ForeignKey key : references.around(flow.target())) {
            // A parent's rows are replaced at the end, when those of a child that is not staged are long in place.
            boolean halfStaged = plan.asksFor(
                            flow, key.parent(), own -> own.getDataSaveMode() == SinkOptions.DataSaveMode.REPLACE_DATA)
                    && plan.asksFor(
                            flow, key.child(), own -> own.getDataSaveMode() != SinkOptions.DataSaveMode.REPLACE_DATA);
            if ((emptiedNow || halfStaged || references.isCyclic(key))
                    && dialect.catalog()
                            .foreignKeys(sessions.target(), key.child().sibling(""))
                            .contains(key)) {
                if (plan.asksFor(
                        flow,
                        key.child(),
                        own -> own.getSchemaSaveMode() != SinkOptions.SchemaSaveMode.RECREATE_SCHEMA)) {
                    loosening.owe(sessions, key);
                }
                loosening.drop(sessions, key);
            }
        }
    }
}
