package io.jdbcsync.follow;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.connection.Cancellation;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Log;
import io.jdbcsync.ledger.Checkpoint;
import io.jdbcsync.ledger.FollowStore;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Job;
import io.jdbcsync.plan.Plan;
import io.jdbcsync.plan.Planner;
import io.jdbcsync.plan.TargetDatabase;
import io.jdbcsync.plan.TargetRules;
import io.jdbcsync.run.Completion;
import io.jdbcsync.run.Conveyor;
import io.jdbcsync.run.Delivery;
import io.jdbcsync.run.Progress;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the log for as long as the source's tables stay as one plan has them. */
final class Follower implements AutoCloseable {
    private static final long SECOND = 1_000_000_000;

    private final LogSource source;
    private final FollowStore home;
    private final FollowStore.Entry entry;
    private final Conveyor conveyor;
    private final FollowedTables tables;
    private final List<Keeper> keepers;
    private final Replay replay;
    private Duration lag = Duration.ZERO;
    private long retained;
    private long nextReport = System.nanoTime();
    private long nextLook = System.nanoTime() + 10 * SECOND;

    Follower(
            Planner planner,
            LogSource source,
            FollowStore home,
            FollowStore.Entry entry,
            Progress progress,
            Consumer<Delivery> route) {
        this.source = source;
        this.home = home;
        this.entry = entry;
        Plan plan = planner.described();
        conveyor = new Conveyor(plan, progress, route);
        try {
            tables = new FollowedTables(plan, source);
            keepers = Keeper.all(plan, home, entry);
        } catch (RuntimeException e) {
            conveyor.close();
            throw e;
        }
        replay = new Replay(tables, conveyor, keepers);
    }

    /**
     * Answers whether it has caught up with the end, or else has stopped because the tables have changed.
     *
     * @param end null to go on for ever
     * @param hasWaited whether another process may have done the work meanwhile
     */
    boolean follow(@Nullable String end, boolean hasWaited) {
        align();
        noteUntold();
        List<FollowedTables.Followed> stale = tables.stale(replay.checkpoint());
        if (!stale.isEmpty()) {
            tables.check(source);
        }
        source.ask((log, session) -> {
            log.include(session, tables.subscription());
            return true;
        });
        boolean wereStale = new Resync(source, tables, replay, home).run(entry.origin());
        forgetDropped();
        // Whatever has been read from the tables is no newer than this.
        String settled = source.now();
        if (end != null
                && entry.phase() == FollowStore.Phase.FOLLOWING
                && !wereStale
                && hasWaited
                && source.hasReached(replay.checkpoint().position(), end)) {
            return true;
        }
        Checkpoint from = replay.checkpoint();
        return pump(replay, new LogPump.Range(from, settled, end == null ? null : settled, from.position()), true)
                && !haveChanged();
    }

    /** Targets commit one after the other, so a process may have died between two. */
    private void align() {
        Checkpoint first = replay.checkpoint();
        if (keepers.stream().allMatch(keeper -> keeper.checkpoint().equals(first))) {
            return;
        }
        Comparator<String> order = source.log()::compare;
        List<String> positions = keepers.stream()
                .map(keeper -> keeper.checkpoint().position())
                .sorted(order)
                .toList();
        String last = positions.get(positions.size() - 1);
        Map<String, String> differing = new HashMap<>();
        for (Keeper keeper : keepers) {
            Checkpoint own = keeper.checkpoint();
            Stream.concat(own.shapes().keySet().stream(), first.shapes().keySet().stream())
                    .filter(id ->
                            !Objects.equals(own.shapes().get(id), first.shapes().get(id))
                                    || !Objects.equals(
                                            live(own.at(last)).marks().get(id),
                                            live(first.at(last)).marks().get(id)))
                    .forEach(id -> differing.put(id, Checkpoint.STALE));
        }
        for (Keeper keeper : keepers) {
            Replay alone = new Replay(tables, conveyor, List.of(keeper));
            alone.store(keeper.checkpoint().with(differing, null));
            if (!source.hasReached(keeper.checkpoint().position(), last)
                    && !pump(alone, new LogPump.Range(keeper.checkpoint(), last, last, positions.get(0)), false)) {
                throw new SyncException(
                        Failure.TRANSIENT, "a table has changed while a target caught up with the others", null);
            }
            alone.store(live(keeper.checkpoint().at(last)));
        }
    }

    /** Without the marks that its position has passed. */
    private Checkpoint live(Checkpoint checkpoint) {
        Map<String, Checkpoint.Mark> marks = new HashMap<>(checkpoint.marks());
        return marks.values().removeIf(mark -> source.hasReached(checkpoint.position(), mark.until()))
                ? new Checkpoint(checkpoint.position(), checkpoint.shapes(), marks)
                : checkpoint;
    }

    /** Someone may have taken a table out of the log. That is stored before it is put back, which leaves no trace. */
    private void noteUntold() {
        Set<TableName> untold = source.ask((log, session) -> log.untold(session, tables.subscription()));
        Map<String, String> lost = new HashMap<>(
                tables.signatures(table -> untold.contains(table.plan().table().name())));
        lost.keySet().retainAll(replay.checkpoint().shapes().keySet());
        if (!lost.isEmpty()) {
            lost.replaceAll((id, shape) -> Checkpoint.STALE);
            replay.store(replay.checkpoint().with(lost, null));
        }
    }

    private void forgetDropped() {
        Checkpoint checkpoint = replay.checkpoint();
        Map<String, String> dropped = new HashMap<>(checkpoint.shapes());
        dropped.keySet().removeAll(tables.signatures(table -> true).keySet());
        dropped.values().removeIf(Checkpoint.STALE::equals);
        dropped.keySet()
                .forEach(id -> source.database()
                        .dialect()
                        .notice(id + " is no longer among the job's tables; its target stays as it is"));
        if (!dropped.isEmpty()) {
            dropped.replaceAll((id, shape) -> Checkpoint.STALE);
            replay.store(checkpoint.with(dropped, null));
        }
    }

    /**
     * Answers whether the range's end was reached.
     *
     * @param all whether the replay is that of all targets
     */
    private boolean pump(Replay into, LogPump.Range range, boolean all) {
        boolean open = false;
        boolean settled = !all;
        try (LogPump pump = open(into, range)) {
            while (true) {
                Object next = pump.take();
                if (next instanceof Parcel parcel) {
                    if (!apply(into, parcel, range.backlog())) {
                        return false;
                    }
                    open = parcel.end() == null || into.isWaiting();
                    lag = parcel.time() == null
                            ? lag
                            : Duration.ofMillis(Math.max(
                                    0,
                                    System.currentTimeMillis() - parcel.time().toEpochMilli()));
                } else if (next instanceof LogPump.End end && end.altered() != null) {
                    into.rollBack();
                    into.store(
                            into.checkpoint().with(Map.of(end.altered().plan().id(), Checkpoint.STALE), null));
                    return false;
                }
                if (!settled && !open && source.hasReached(into.checkpoint().position(), range.backlog())) {
                    // Rules are built on tables that are right, so a change that no row has told is looked for first.
                    if (range.until() == null && haveChanged()) {
                        return false;
                    }
                    settled = true;
                    complete(Completion.Extent.RULES);
                    into.forgetTargets();
                }
                lag = next == null && settled && !open ? Duration.ZERO : lag;
                if (all && !open && (next instanceof LogPump.End || System.nanoTime() - nextReport > 0)) {
                    report(pump);
                }
                if (next instanceof LogPump.End) {
                    return true;
                } else if (all && !open && System.nanoTime() - nextLook > 0 && haveChanged()) {
                    return false;
                }
            }
        }
    }

    /** False if the parcel is taken back, and tables have become stale instead. */
    private boolean apply(Replay into, Parcel parcel, String backlog) {
        // The target's rules need hold only at the end of a transaction, and once the log has passed the copy.
        boolean early = parcel.end() == null || !source.hasReached(parcel.end(), backlog);
        StaleTables stale;
        try {
            into.apply(
                    parcel, parcel.end() == null ? null : live(into.checkpoint().at(parcel.end())), early);
            return true;
        } catch (StaleTables e) {
            Map<String, String> shapes = new HashMap<>(e.shapes());
            shapes.replaceAll(
                    (id, shape) -> shape.equals(Resync.RELOAD) && wasRepaired(into, id) ? Resync.RELOAD_TIED : shape);
            stale = new StaleTables(requireNonNull(e.getMessage()), shapes);
        } catch (SyncException e) {
            // A rule of the target may refuse a change only because the rows around it were read later.
            Map<String, String> newer = new HashMap<>();
            parcel.tables().keySet().stream()
                    .map(place -> tables.get(place).plan().id())
                    .filter(live(into.checkpoint()).marks()::containsKey)
                    .forEach(id -> newer.put(id, wasRepaired(into, id) ? Resync.RELOAD_TIED : Checkpoint.STALE));
            if (!e.failure().isRefusedRow()
                    || newer.isEmpty()
                    || tables.plan().job().is(Job.Trait.OPAQUE)) {
                throw e;
            }
            stale = new StaleTables("the target has refused a change that is older than some of its rows", newer);
        }
        source.database()
                .dialect()
                .notice(String.join(", ", new TreeSet<>(stale.shapes().keySet())) + " will be read again, since "
                        + stale.getMessage());
        into.rollBack();
        into.store(into.checkpoint().with(stale.shapes(), null));
        return false;
    }

    /** Whether the log has yet to pass a repair of the table. The copy's mark is empty. */
    private boolean wasRepaired(Replay into, String id) {
        Checkpoint.Mark mark = live(into.checkpoint()).marks().get(id);
        return mark != null && mark.blurred() && !mark.mark().isEmpty();
    }

    private LogPump open(Replay into, LogPump.Range range) {
        try {
            return new LogPump(source, tables, range);
        } catch (SyncException e) {
            if (e.failure() != Failure.TRANSIENT && !Cancellation.current().isCancelled()) {
                // It is no gap if another follower has moved the checkpoint, and then this fails as transient.
                into.store(into.checkpoint());
            }
            throw e;
        }
    }

    private void report(LogPump pump) {
        String position = replay.checkpoint().position();
        keepers.forEach(Keeper::awaitDurable);
        pump.confirm(position);
        Log.Retention retention = source.ask((log, session) -> log.retention(session, source.name(), position));
        retained = retention.bytes();
        Optional.ofNullable(retention.risk()).ifPresent(source.database().dialect()::notice);
        conveyor.report(lag, retained);
        if (!home.report(entry, lag, retained)) {
            throw FollowStore.overtaken();
        }
        nextReport = System.nanoTime() + home.ledger().database().dialect().heartbeatMillis() * 1_000_000;
    }

    /** A new table, a column with a default or a rewrite may leave no row in the log. */
    private boolean haveChanged() {
        long began = System.nanoTime();
        try (Plan now = new Planner(tables.plan().job(), home.job()).described()) {
            return !new FollowedTables(now, source).signatures(table -> true).equals(tables.signatures(table -> true))
                    || !source.ask((log, session) -> log.untold(session, tables.subscription()))
                            .isEmpty();
        } finally {
            // A schema of many tables is looked at less often.
            nextLook = System.nanoTime() + Math.max(10 * SECOND, 50 * (System.nanoTime() - began));
        }
    }

    void complete(Completion.Extent extent) {
        Plan plan = tables.plan();
        for (TargetDatabase database : plan.targets().all()) {
            database.locked(sessions -> {
                new Completion(plan, database, sessions)
                        .complete(
                                Stream.concat(
                                                plan.flows().stream()
                                                        .filter(flow -> flow.database()
                                                                        .equals(database)
                                                                && !plan.job().is(Job.Trait.OPAQUE))
                                                        .map(Flow::target),
                                                requireNonNull(database.store()).targets(sessions.ledger()).stream()
                                                        .filter(target ->
                                                                plan.job().is(Job.Trait.OPAQUE)
                                                                        && !target.is(TargetEntry.Fact.STATEMENT))
                                                        .map(TargetEntry::table))
                                        .distinct()
                                        .toList(),
                                extent);
                return true;
            });
        }
    }

    /** The source's schema may have grown since the tables were created. */
    void listLeftBehind() {
        Plan plan = tables.plan();
        Map<Flow, TargetEntry> entries = new HashMap<>();
        for (Flow flow : plan.flows()) {
            flow.database()
                    .ask(sessions -> requireNonNull(flow.database().store()).target(sessions.ledger(), flow.target()))
                    .ifPresent(found -> entries.put(flow, found));
        }
        new TargetRules(plan).listLeftBehind(entries::get);
    }

    @Override
    public void close() {
        keepers.forEach(Keeper::close);
        conveyor.close();
    }
}
