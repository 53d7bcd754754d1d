package io.jdbcsync.follow;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Log;
import io.jdbcsync.ledger.Checkpoint;
import io.jdbcsync.ledger.FollowStore;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Job;
import io.jdbcsync.plan.Plan;
import io.jdbcsync.plan.Planner;
import io.jdbcsync.plan.TargetDatabase;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.run.Loosening;
import io.jdbcsync.schema.References;
import io.jdbcsync.verify.Mender;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads stale tables again, and notes which of the log's transactions their targets have then. */
final class Resync {
    /** In place of a signature: a repair would leave the table stale again, since it reads at several moments. */
    static final String RELOAD = "reload";

    /** The same once a repair has done so, which is worth the reloading of the tables that are tied to it. */
    static final String RELOAD_TIED = "reload tied";

    private static final Logger LOG = LoggerFactory.getLogger(Resync.class);

    private final LogSource source;
    private final FollowedTables tables;
    private final Replay replay;
    private final FollowStore home;
    private final Plan plan;
    private final Reloader reloader;
    private final Map<TargetDatabase, References> references = new HashMap<>();
    private final Map<TablePlan, List<Flow>> flows;

    Resync(LogSource source, FollowedTables tables, Replay replay, FollowStore home) {
        this.source = source;
        this.tables = tables;
        this.replay = replay;
        this.home = home;
        plan = tables.plan();
        reloader = new Reloader(source, tables, replay);
        flows = plan.flows().stream().collect(groupingBy(Flow::source));
    }

    /**
     * Answers whether any table was stale.
     *
     * @param origin the checkpoint with which the copy began
     */
    boolean run(Checkpoint origin) {
        List<FollowedTables.Followed> stale = new ArrayList<>(tables.stale(replay.checkpoint()));
        if (replay.checkpoint().equals(origin)) {
            replay.store(origin.with(
                    tables.signatures(table -> !stale.contains(table)), new Checkpoint.Mark("", source.now(), true)));
        }
        List<FollowedTables.Followed> emptied = new ArrayList<>();
        List<FollowedTables.Followed> vacant = new ArrayList<>();
        for (FollowedTables.Followed table : tables.all()) {
            Set<FollowedTarget.State> states = stale.contains(table)
                    ? Set.of()
                    : targets(table).map(target -> target.state(source)).collect(toSet());
            if (states.contains(FollowedTarget.State.TAKEN) || states.contains(FollowedTarget.State.EMPTIED)) {
                stale.add(table);
                if (!states.contains(FollowedTarget.State.TAKEN)) {
                    emptied.add(table);
                }
            } else if (states.contains(FollowedTarget.State.VACANT)) {
                vacant.add(table);
            }
        }
        if (!vacant.isEmpty()) {
            lookAt(vacant);
            replay.store(replay.checkpoint());
        }
        if (stale.isEmpty()) {
            return false;
        }
        // A second follower's repair could write older rows over this one's changes. It starts afresh after a failure,
        // since its checkpoint may be old.
        Optional<SyncException> failure = home.ledger().locked(Names.digest(home.job(), "resync"), (session, held) -> {
            try {
                read(stale, emptied);
                return Optional.empty();
            } catch (SyncException e) {
                replay.rollBack();
                return Optional.of(e);
            }
        });
        if (failure.isEmpty()) {
            return true;
        } else if (failure.get().failure() == Failure.TRANSIENT || !Loosening.after(failure.get(), plan)) {
            throw failure.get();
        }
        references.clear();
        replay.forgetTargets();
        run(origin);
        return true;
    }

    private Stream<FollowedTarget> targets(FollowedTables.Followed table) {
        return flows.getOrDefault(table.plan(), List.of()).stream().map(flow -> new FollowedTarget(plan, table, flow));
    }

    private void lookAt(List<FollowedTables.Followed> some) {
        replay.lookAt(
                some.stream().flatMap(this::targets).map(FollowedTarget::flow).toList());
    }

    private boolean isMarked(FollowedTables.Followed table, String shape) {
        return shape.equals(replay.checkpoint().shapes().get(table.plan().id()));
    }

    private boolean isNew(FollowedTables.Followed table) {
        return !replay.checkpoint().shapes().containsKey(table.plan().id());
    }

    private void read(List<FollowedTables.Followed> stale, List<FollowedTables.Followed> emptied) {
        if (plan.job().is(Job.Trait.OPAQUE) || plan.job().destinations().isEmpty()) {
            stale.forEach(table -> resend(table, emptied.contains(table)));
            return;
        }
        stale.stream().filter(this::isNew).flatMap(this::targets).forEach(FollowedTarget::refuseOthersRows);
        stale.stream().flatMap(this::targets).forEach(FollowedTarget::check);
        Set<FollowedTables.Followed> tied = tied(stale);
        List<FollowedTables.Followed> all = tables.all().stream()
                .filter(table -> stale.contains(table) || tied.contains(table))
                .toList();
        List<FollowedTables.Followed> reloaded = all.stream()
                .filter(table -> !table.isKeyed()
                        || ((isMarked(table, RELOAD) || isMarked(table, RELOAD_TIED))
                                && !tied.contains(table)
                                && targets(table).allMatch(FollowedTarget::isReplaceable)))
                .toList();
        List<FollowedTables.Followed> group = reloadedTogether(stale);
        LOG.info(
                "reading {} again",
                all.stream().map(table -> table.plan().label()).collect(joining(", ")));
        replay.store(replay.checkpoint()
                .with(
                        all.stream()
                                .collect(Collectors.toMap(table -> table.plan().id(), table -> Checkpoint.STALE)),
                        null));
        stale.stream().flatMap(this::targets).forEach(FollowedTarget::claim);
        List<FollowedTables.Followed> done = reloadTogether(group) ? group : List.of();
        List<FollowedTables.Followed> single =
                reloaded.stream().filter(table -> !done.contains(table)).toList();
        // Their old rows would keep their parents from being deleted.
        single.stream()
                .filter(tied::contains)
                .forEach(table -> replay.apply(reloader.truncation(List.of(table)), replay.checkpoint()));
        repair(all.stream()
                .filter(table -> !single.contains(table) && !done.contains(table))
                .toList());
        // A cascade finds its way by the parents' rows, so those must not be the newer ones.
        for (FollowedTables.Followed table : single.stream()
                .sorted(Comparator.comparing(this::reach).reversed())
                .toList()) {
            if (tied.contains(table)) {
                reloadTied(
                        table,
                        tied.stream()
                                .filter(other -> other.isKeyed() && !done.contains(other))
                                .toList());
            } else {
                reloader.reload(List.of(table), true, () -> {}, UnaryOperator.identity());
            }
        }
    }

    /** The tied tables that a repair cannot catch up with, parents first; none unless all of them may be replaced. */
    private List<FollowedTables.Followed> reloadedTogether(List<FollowedTables.Followed> stale) {
        Set<FollowedTables.Followed> group = tied(
                stale.stream().filter(table -> isMarked(table, RELOAD_TIED)).toList());
        boolean replaceable = group.stream()
                .flatMap(this::targets)
                .allMatch(target -> target.isReplaceable()
                        && references(target.flow())
                                .fromOutside(target.flow().target())
                                .isEmpty());
        return group.stream()
                .filter(table -> replaceable)
                .sorted(Comparator.comparingInt(table -> targets(table)
                        .mapToInt(target ->
                                references(target.flow()).depth(target.flow().target()))
                        .max()
                        .orElse(0)))
                .toList();
    }

    /** False if a target refuses the rows in the order in which they are read, as it may where they refer to each other. */
    private boolean reloadTogether(List<FollowedTables.Followed> group) {
        try {
            if (!group.isEmpty()) {
                reloader.reload(group, true, () -> {}, UnaryOperator.identity());
            }
            return true;
        } catch (SyncException e) {
            if (!e.failure().isRefusedRow()) {
                throw e;
            }
            replay.rollBack();
            return false;
        }
    }

    private References references(Flow flow) {
        return references.computeIfAbsent(
                flow.database(),
                database -> database.ask(sessions -> database.referencesNow(sessions.target(), Set.of())));
    }

    /** How many tables a change of this one may reach, itself included. */
    private int reach(FollowedTables.Followed table) {
        int place = tables.all().indexOf(table);
        BitSet reached = tables.cascades().below(place);
        reached.set(place);
        return reached.cardinality();
    }

    /** The tables that must be of one age with these, because a foreign key of a target joins them or they share one. */
    private Set<FollowedTables.Followed> tied(List<FollowedTables.Followed> stale) {
        Map<List<Object>, List<FollowedTarget>> byTarget = tables.all().stream()
                .flatMap(this::targets)
                .collect(groupingBy(target ->
                        List.of(target.flow().database(), target.flow().target())));
        Set<FollowedTables.Followed> tied = new LinkedHashSet<>();
        Deque<FollowedTables.Followed> rest = new ArrayDeque<>(stale);
        while (!rest.isEmpty()) {
            FollowedTables.Followed table = rest.pop();
            for (Flow flow : flows.getOrDefault(table.plan(), List.of())) {
                List<ForeignKey> keys = references(flow).around(flow.target());
                Stream.concat(
                                Stream.of(flow.target()),
                                keys.stream().flatMap(key -> Stream.of(key.child(), key.parent())))
                        .flatMap(name -> byTarget.getOrDefault(List.of(flow.database(), name), List.of()).stream())
                        .map(FollowedTarget::table)
                        .filter(other -> (!other.equals(table) || !keys.isEmpty()) && tied.add(other))
                        .forEach(rest::add);
            }
        }
        return tied;
    }

    private void repair(List<FollowedTables.Followed> keyed) {
        if (!keyed.isEmpty()) {
            Map<String, String> signatures = tables.signatures(keyed::contains);
            String mark = source.ask(Log::mark);
            Mender.mend(new Planner(plan.job(), home.job()), signatures.keySet());
            lookAt(keyed);
            replay.store(replay.checkpoint().with(signatures, new Checkpoint.Mark(mark, source.now(), true)));
        }
    }

    /** Its rows may refer to parents that are newer than the repair; those that are read after the table has been frozen are there. */
    private void reloadTied(FollowedTables.Followed table, List<FollowedTables.Followed> parents) {
        try {
            reloader.reload(List.of(table), true, () -> {}, UnaryOperator.identity());
        } catch (SyncException e) {
            if (!e.failure().isRefusedRow()) {
                throw e;
            }
            replay.rollBack();
            reloader.reload(
                    List.of(table),
                    true,
                    () -> {
                        replay.store(replay.checkpoint()
                                .with(
                                        parents.stream()
                                                .collect(Collectors.toMap(
                                                        parent -> parent.plan().id(), parent -> Checkpoint.STALE)),
                                        null));
                        repair(parents);
                    },
                    UnaryOperator.identity());
        }
    }

    /** Only the route knows what it makes of the rows, so nothing can be compared. Sending them again deletes none. */
    private void resend(FollowedTables.Followed table, boolean emptied) {
        boolean isNew = isNew(table);
        if (table.isKeyed() && !isNew && !emptied) {
            throw new SyncException(
                    table.plan().label()
                            + " has been altered or rewritten, or another job has taken its target, and a route "
                            + (plan.job().destinations().isEmpty() ? "without a database" : "with steps of its own")
                            + " cannot be compared with its source; empty what it has filled, and --restart sends all rows again");
        }
        // The other targets of an emptied one still need every delete.
        UnaryOperator<Checkpoint.Mark> kept =
                mark -> table.isKeyed() && emptied ? new Checkpoint.Mark("", mark.until(), true) : mark;
        replay.preparing(flow -> {
            FollowedTarget target = new FollowedTarget(plan, table, flow);
            if (isNew && !table.isKeyed()) {
                target.refuseOthersRows();
            }
            target.check();
            target.claim();
        });
        try {
            reloader.reload(List.of(table), !table.isKeyed(), () -> {}, kept);
        } finally {
            replay.preparing(flow -> {});
        }
    }
}
