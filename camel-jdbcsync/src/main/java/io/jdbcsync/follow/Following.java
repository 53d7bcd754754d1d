package io.jdbcsync.follow;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.connection.Cancellation;
import io.jdbcsync.connection.Retry;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.dialect.DeferredDdl;
import io.jdbcsync.dialect.Log;
import io.jdbcsync.ledger.Checkpoint;
import io.jdbcsync.ledger.Debts;
import io.jdbcsync.ledger.FollowStore;
import io.jdbcsync.ledger.RunEntry;
import io.jdbcsync.ledger.RunStore;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Job;
import io.jdbcsync.plan.Plan;
import io.jdbcsync.plan.Planner;
import io.jdbcsync.plan.TargetPlan;
import io.jdbcsync.run.Completion;
import io.jdbcsync.run.Delivery;
import io.jdbcsync.run.Progress;
import io.jdbcsync.run.Verdict;
import io.jdbcsync.verify.Verifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The life of a job that follows its source's log: the start position, the copy, the log, and the cutover. */
public final class Following {
    private static final Logger LOG = LoggerFactory.getLogger(Following.class);

    private final Job job;
    private final String id;
    private final Progress progress;
    private final Consumer<Delivery> route;
    private final LogSource source;
    private final FollowStore home;
    private final RunStore runs;
    private boolean restart;
    private boolean started;
    private boolean hasWaited;
    private @Nullable String end;

    /** How long it goes on. */
    public enum Until {
        STOPPED,
        /** All that was committed before it began is applied. */
        NOW,
        /** The same, and then the targets are verified and finished, and the log is released. */
        CUTOVER
    }

    /** It connects, and refuses a job that cannot follow. */
    public Following(Job plain, String id, Planner.Unfinished unfinished, Progress progress, Consumer<Delivery> route) {
        job = plain.with(Job.Trait.FOLLOWS);
        this.id = id;
        this.progress = progress;
        this.route = route;
        restart = unfinished == Planner.Unfinished.ABANDON;
        refuse(
                job.ledger() == null,
                "following needs a ledger for its position, and no target of this route keeps one; give ledgerUrl");
        source = LogSource.of(job, id)
                .orElseThrow(
                        () -> new SyncException("only the logs of PostgreSQL, MySQL and MariaDB can be followed; from "
                                + job.source().label() + ", cursorColumn copies what is new or changed"));
        refuse(
                source.database().isBorrowed(),
                "the log is read on a connection of its own, so the source needs a url, not a dataSource");
        refuse(
                job.hasCursor() || job.options().getRunId() != null,
                "cursorColumn and runId cannot stand beside follow: the log tells what is new");
        refuse(job.is(Job.Trait.DYNAMIC), "a route that follows a log cannot pick its database as it runs");
        refuse(
                job.is(Job.Trait.ATOMIC) && job.spansDatabases(),
                "targets that follow a log each commit with their own position, and cannot commit together");
        refuse(
                job.sinks().stream().anyMatch(sink -> sink.options().getRejectTable() != null),
                "rejectTable cannot stand beside follow: a later change would miss a row that was set aside");
        home = new FollowStore(requireNonNull(job.ledger()), id);
        runs = new RunStore(home.ledger(), id);
    }

    private static void refuse(boolean wrong, String message) {
        if (wrong) {
            throw SyncException.mistake(message);
        }
    }

    /** Removes what the job keeps in the source and in its ledgers, which ends a running follower. Answers whether it was following. */
    public static boolean release(Job job) {
        String id = job.id();
        FollowStore home = job.ledger() == null ? null : new FollowStore(job.ledger(), id);
        if (home == null || !home.exists()) {
            return false;
        }
        FollowStore.Entry entry = home.entry().orElse(null);
        if (entry == null) {
            // It may be a plain copy, or a first start that died between making its slot and storing its entry.
            try {
                LogSource.of(job, id).ifPresent(Following::release);
            } catch (SyncException e) {
                LOG.warn("could not make sure that the source holds no log for this job: {}", e.getMessage());
            }
            return false;
        }
        home.move(entry, FollowStore.Phase.ENDED);
        LogSource.of(job, id).ifPresent(Following::release);
        new Planner(job, id)
                .targets()
                .all()
                .forEach(database ->
                        new FollowStore(requireNonNull(database.store()).ledger(), id).forget());
        home.forget();
        return entry.phase() != FollowStore.Phase.ENDED;
    }

    private static void release(LogSource source) {
        source.ask((log, session) -> {
            log.release(session, source.name());
            return true;
        });
    }

    /** Runs under the thread's {@link Cancellation}. Only a cutover has verdicts, and it has released the log if they all say equal. */
    public List<Verdict> run(Until until) {
        if (until != Until.STOPPED) {
            return Retry.run(() -> attempt(until));
        }
        Cancellation cancellation = Cancellation.current();
        for (long failedAt = 0, warnedOf = 0; ; ) {
            try {
                return attempt(until);
            } catch (SyncException e) {
                cancellation.check();
                if (SyncException.causes(e)
                        .noneMatch(
                                cause -> cause instanceof SyncException told && told.failure() == Failure.TRANSIENT)) {
                    throw e;
                }
                boolean fresh = failedAt == 0 || System.nanoTime() - failedAt > TimeUnit.MINUTES.toNanos(1);
                failedAt = fresh ? System.nanoTime() : failedAt;
                // A cutover overtakes a follower once, which is no outage.
                if (warnedOf != failedAt && !(fresh && FollowStore.isOvertaken(e))) {
                    warnedOf = failedAt;
                    LOG.warn(
                            "following goes on once it can: {}",
                            e.getMessage().lines().findFirst().orElse(""));
                }
                cancellation.sleep(TimeUnit.MILLISECONDS.toNanos(fresh ? 50 : 1000));
            }
        }
    }

    private List<Verdict> attempt(Until until) {
        while (true) {
            FollowStore.Entry entry = entry(until);
            if (entry == null) {
                return List.of();
            } else if (entry.phase() == FollowStore.Phase.COPYING) {
                restart = !new FirstCopy(job, id, source, entry, progress, route).run();
                if (!restart) {
                    home.move(entry, FollowStore.Phase.FOLLOWING);
                }
            } else if (until == Until.CUTOVER && entry.phase() == FollowStore.Phase.FOLLOWING) {
                home.move(entry, FollowStore.Phase.ENDING);
            } else {
                runs.last()
                        .filter(last -> last.state() == RunEntry.State.DONE
                                || !last.message().isEmpty())
                        .ifPresent(last -> runs.follow(last, RunEntry.State.FOLLOWING));
                end = end != null || until == Until.STOPPED ? end : source.now();
                try (Follower follower = new Follower(new Planner(job, id), source, home, entry, progress, route)) {
                    if (follower.follow(end, hasWaited)) {
                        return until == Until.CUTOVER ? cutOver(follower, entry) : List.of();
                    }
                    hasWaited = false;
                } catch (SyncException e) {
                    hasWaited = true;
                    if (e.failure() != Failure.TRANSIENT
                            && !Cancellation.current().isCancelled()) {
                        halt(entry, e);
                    }
                    throw e;
                }
            }
        }
    }

    /** Tells status of the failure, and takes back a cutover that it has ended. */
    private void halt(FollowStore.Entry entry, SyncException failure) {
        try {
            runs.halt(failure.getMessage());
            if (entry.phase() == FollowStore.Phase.ENDING) {
                home.move(entry, FollowStore.Phase.FOLLOWING);
            }
        } catch (SyncException e) {
            failure.addSuppressed(e);
        }
    }

    /** The job's entry, which it makes at the first start; null once another process has ended the job. */
    private FollowStore.@Nullable Entry entry(Until until) {
        FollowStore.Entry entry = home.entry().orElse(null);
        boolean ending = entry != null && entry.phase() == FollowStore.Phase.ENDING && until != Until.CUTOVER;
        boolean ended = entry != null && entry.phase() == FollowStore.Phase.ENDED;
        if (started && (entry == null || ending || ended)) {
            LOG.info("the job has been cut over or cleaned, so following ends");
            return null;
        } else if (entry == null && until == Until.CUTOVER) {
            // With a flag that differs, it would copy everything again and leave the real job's log held.
            throw new SyncException(
                    "this job does not follow its source's log; cutover takes the flags that follow had");
        } else if (entry == null || restart) {
            begin(entry);
            restart = false;
            entry = home.entry().orElseThrow(FollowStore::overtaken);
        } else if (ended && until == Until.CUTOVER) {
            finish();
            source.database().dialect().notice("this job was cut over before, so nothing is compared");
            return null;
        } else if (ended || ending) {
            throw new SyncException(
                    ended
                            ? "this job has been cut over, so its targets may have newer rows than the source; --restart makes them equal to the source again"
                            : "a cutover of this job has begun; run that again, or follow afresh with --restart");
        }
        if (!started) {
            warnOfTwins();
        }
        started = true;
        return entry;
    }

    /** A command that has changed is another job, and the one before it would hold the log back unnoticed. */
    private void warnOfTwins() {
        RunStore.newest(home.ledger()).stream()
                .filter(run ->
                        run.state() == RunEntry.State.FOLLOWING && !run.job().equals(id))
                .filter(run -> run.label().endsWith(" from " + source.database().address()))
                .forEach(
                        run -> source.database()
                                .dialect()
                                .notice(
                                        "another job follows " + run.label()
                                                + " into this database. If this one replaces it, run clean with its flags, since the source may hold"
                                                + " its log for it, and give this one --restart, which removes the rows deleted in between"));
    }

    /** Fails with what would keep the job from following. Nothing is written. */
    public void check() {
        try (Plan plan = new Planner(job, id).described()) {
            FollowedTables tables = new FollowedTables(plan, source);
            tables.check(source);
            if (home.entry().isEmpty()) {
                approve(tables);
            }
        }
    }

    /** Stores the start position before any row is read. */
    private void begin(FollowStore.@Nullable Entry before) {
        try (Plan plan = new Planner(job, id).described()) {
            FollowedTables tables = new FollowedTables(plan, source);
            tables.check(source);
            // Where a copy would leave the rows that the source has deleted meanwhile, the tables are compared instead.
            boolean compares = before != null
                    && !job.is(Job.Trait.OPAQUE)
                    && !job.destinations().isEmpty();
            boolean copies = !compares || requireNonNull(before).phase() == FollowStore.Phase.COPYING;
            if (copies) {
                approve(tables);
            }
            Map<String, String> shapes = tables.signatures(table -> table.isKeyed() || before != null);
            tables.all().stream()
                    .filter(table -> compares || (!table.isKeyed() && (before != null || restart)))
                    .forEach(table -> shapes.put(table.plan().id(), Checkpoint.STALE));
            home.create();
            FollowStore.Phase phase = copies ? FollowStore.Phase.COPYING : FollowStore.Phase.FOLLOWING;
            source.ask((log, there) -> {
                try (Log.Lock lock = log.lock(there, source.name())) {
                    if (!isSame(home.entry(), before)) {
                        return false;
                    }
                    long runsBefore = runs.last().map(RunEntry::number).orElse(0L);
                    // It may wait for all of its server's open transactions, so the ledger's lock comes after it.
                    Checkpoint origin = new Checkpoint(log.begin(there, tables.subscription()), shapes, Map.of());
                    return home.ledger().locked(Names.digest(id, "follow"), (session, held) -> {
                        if (isSame(home.entry(session), before)) {
                            home.start(session, phase, runsBefore, origin, source.name());
                        }
                        return true;
                    });
                }
            });
        }
    }

    private static boolean isSame(Optional<FollowStore.Entry> now, FollowStore.@Nullable Entry before) {
        return now.map(FollowStore.Entry::epoch)
                .equals(Optional.ofNullable(before).map(FollowStore.Entry::epoch));
    }

    /** Refuses what would stop the copy or the log, before the source begins to hold that back. */
    private void approve(FollowedTables tables) {
        try (Plan plan = new Planner(job, id).next(Planner.Unfinished.ABANDON).plan()) {
            plan.approve();
            Map<String, FollowedTables.Followed> byId = tables.all().stream()
                    .collect(Collectors.toMap(table -> table.plan().id(), table -> table));
            for (Flow flow : plan.flows()) {
                TargetPlan target = Optional.ofNullable(plan.outcome(flow))
                        .map(Plan.Outcome::target)
                        .orElse(null);
                FollowedTables.Followed table = byId.get(flow.source().id());
                if (target != null && table != null) {
                    if (!isOwedKey(flow)) {
                        Replay.refuse(table, flow, target);
                    }
                    if (!table.isKeyed() && !restart) {
                        new FollowedTarget(plan, table, flow).refuseOthersRows();
                    }
                }
            }
        }
    }

    /** A copy that was cut short has left the table without the key that the next one builds. */
    private static boolean isOwedKey(Flow flow) {
        return flow.database().ask(sessions -> {
            for (Debts debts : flow.database().debts(sessions)) {
                if (debts.of(flow.target()).stream().anyMatch(ddl -> ddl.stage() == DeferredDdl.Stage.PRIMARY_KEY)) {
                    return true;
                }
            }
            return false;
        });
    }

    private List<Verdict> cutOver(Follower follower, FollowStore.Entry entry) {
        List<Verdict> verdicts = Verifier.verify(job, Verifier.Mode.COMPARE);
        if (verdicts.stream().anyMatch(verdict -> verdict.left() > 0)) {
            home.move(entry, FollowStore.Phase.FOLLOWING);
            return verdicts;
        }
        // A row may have changed after it was compared, and would be lost with the log.
        long applied = progress.rows();
        if (!follower.follow(source.now(), false) || progress.rows() != applied) {
            throw new SyncException(
                    "the source is still written to, so the job is not cut over; stop the writes, and run cutover again");
        }
        follower.complete(Completion.Extent.ALL);
        follower.listLeftBehind();
        if (!home.move(entry, FollowStore.Phase.ENDED)) {
            throw FollowStore.overtaken();
        }
        finish();
        return verdicts;
    }

    private void finish() {
        runs.last().ifPresent(last -> runs.follow(last, RunEntry.State.DONE));
        release(source);
    }
}
