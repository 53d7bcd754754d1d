package io.jdbcsync.follow;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.jdbcsync.connection.Cancellation;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import io.jdbcsync.ledger.Checkpoint;
import io.jdbcsync.ledger.FollowStore;
import io.jdbcsync.ledger.RunEntry;
import io.jdbcsync.plan.Job;
import io.jdbcsync.plan.Plan;
import io.jdbcsync.plan.Planner;
import io.jdbcsync.run.Delivery;
import io.jdbcsync.run.Dispatcher;
import io.jdbcsync.run.Loosening;
import io.jdbcsync.run.Progress;
import io.jdbcsync.run.Run;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The copy that comes before the log. Its chunks may see different moments of the source, which a target's own keys can refuse. */
record FirstCopy(
        Job job, String id, LogSource source, FollowStore.Entry entry, Progress progress, Consumer<Delivery> route) {
    /** False if the job must be restarted, which then deletes no row but its own. */
    boolean run() {
        return run(job.databases().size());
    }

    /** @param loosenings how many databases may yet have their foreign keys dropped */
    private boolean run(int loosenings) {
        try {
            copy(true);
            return true;
        } catch (SyncException e) {
            if (!e.failure().isRefusedRow()) {
                throw e;
            }
            return overcome(e, loosenings);
        }
    }

    private boolean overcome(SyncException refusal, int loosenings) {
        boolean visible = !job.is(Job.Trait.OPAQUE);
        try (Plan plan = new Planner(job, id).described()) {
            if (loosenings > 0 && (Loosening.after(refusal, plan) || Loosening.isDropped(refusal, plan))) {
                return run(loosenings - 1);
            } else if (visible && entry.origin().shapes().values().stream().allMatch(Checkpoint.STALE::equals)) {
                // After a restart, older rows may hold a unique value. The comparison that comes next deletes those.
                copy(false);
                return true;
            } else if (visible && refusal.failure() == Failure.DUPLICATE && mayHaveMoved(plan)) {
                source.database()
                        .dialect()
                        .notice(
                                "the tables will be compared, since a unique value may have moved to another row during the copy");
                return false;
            }
        }
        throw refusal.getMessage().contains("--restart")
                ? refusal
                : refusal.advising(
                        "If the row is refused for rows of another moment of the source, --restart makes the target equal.");
    }

    /** Whether the source has unique values to move, and only this job can have written the row that still holds one. */
    private boolean mayHaveMoved(Plan plan) {
        List<FollowedTables.Followed> tables = new FollowedTables(plan, source).all();
        return tables.stream().anyMatch(table -> table.plan().table().keys().size() > 1)
                && tables.stream()
                        .flatMap(table -> plan.flows().stream()
                                .filter(flow -> flow.source().equals(table.plan()))
                                .map(flow -> new FollowedTarget(plan, table, flow)))
                        .allMatch(target -> target.isReplaceable() || !target.hasRows());
    }

    /** A table without a key is only created here, and is filled at a moment that the log knows. */
    private void copy(boolean withRows) {
        Planner planner = new Planner(job, id);
        RunEntry last = requireNonNull(planner.runs())
                .last()
                .filter(run -> run.number() > entry.runsBefore())
                .orElse(null);
        if (last != null && (last.state() == RunEntry.State.DONE || last.state() == RunEntry.State.FOLLOWING)) {
            return;
        }
        // A run that began before the start position may lack changes that the log will not bring.
        Planner.Unfinished unfinished = last == null ? Planner.Unfinished.ABANDON : Planner.Unfinished.RESUME;
        // A run that fails may cancel what governs it.
        Cancellation.nest(job.threads(), () -> {
            try (Run run = requireNonNull(Run.open(job, planner, progress, unfinished))) {
                Set<TableName> keyless = new FollowedTables(run.plan(), source)
                        .all().stream()
                                .filter(table -> !table.isKeyed())
                                .map(table -> table.plan().table().name())
                                .collect(toSet());
                run.complete(new Dispatcher(run, delivery -> {
                    if (!withRows || keyless.contains(delivery.table().name())) {
                        delivery.carry(Feed.of(List.of()));
                    }
                    route.accept(delivery);
                })::work);
            }
            return true;
        });
    }
}
