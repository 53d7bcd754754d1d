package io.jdbcsync.plan;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.data.SyncException;
import io.jdbcsync.dialect.DeferredDdl;
import io.jdbcsync.dialect.Statements;
import io.jdbcsync.ledger.Debts;
import io.jdbcsync.ledger.Fill;
import io.jdbcsync.ledger.FillStore;
import io.jdbcsync.ledger.Provenance;
import io.jdbcsync.ledger.RunEntry;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.ledger.TargetStore;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds a flow against what has filled its target before, in this job or any other. */
public final class Refill {
    private static final String WAYS_OUT =
            "To append them again, give dataSaveMode=APPEND_DATA, or a new runId after a finished run; to replace them, empty the table, or give dataSaveMode=DROP_DATA or REPLACE_DATA.";

    private final Job job;
    private final RunEntry run;
    private final Flow flow;
    private final TargetDatabase.Sessions sessions;
    private final @Nullable TargetStore store;
    private final Provenance from;

    private enum Overlap {
        NONE,
        UNKNOWN,
        CERTAIN
    }

    public Refill(Plan plan, Flow flow, TargetDatabase.Sessions sessions) {
        job = plan.job();
        run = plan.run();
        this.flow = flow;
        this.sessions = sessions;
        store = flow.database().store();
        from = flow.provenance(job, run.job());
    }

    /** The flow's own entry in the ledger. */
    public Fill fill() {
        return new Fill(requireNonNull(store).job(), flow.sourceId(job), from, null, false, Set.of());
    }

    /** The same for rows that a repair puts there. */
    public Fill repair() {
        return new Fill(FillStore.REPAIR, flow.sourceId(job), from, null, true, Set.of());
    }

    public List<Fill> fills() throws SQLException {
        return store == null ? List.of() : store.fills().of(sessions.ledger(), flow.target());
    }

    public boolean isOwn(Fill fill) {
        return store != null && fill.job().equals(store.job());
    }

    /** A fill of format 1 knows its table only by the job's id for it. */
    public boolean isOfSameTable(Fill fill) {
        return fill.from().isOfSameTable(from)
                || (fill.source().equals(flow.sourceId(job))
                        && (isOwn(fill)
                                || (fill.from().table().equals(fill.source())
                                        && fill.from().isOfSameServer(from))));
    }

    private boolean isOfThisRun(Fill fill) {
        TargetEntry entry = fill.entry();
        return isOwn(fill)
                && entry != null
                && entry.scope().equals(run.scope())
                && entry.state() != TargetEntry.State.VOID;
    }

    /** Refuses to double rows, and to write over a namesake's. Answers the warnings. */
    public List<String> check(TargetPlan target, List<Fill> all) throws SQLException {
        List<Fill> fills = all.stream().filter(Fill::hasRows).toList();
        boolean unrecorded = !flow.sink().options().isReceipts();
        if (fills.stream()
                        .anyMatch(fill -> isOfThisRun(fill)
                                && fill.isCurrent()
                                && !job.source().isCumulative()
                                && isOfSameTable(fill))
                || (fills.isEmpty() && !unrecorded)
                // A follower copies no rows into a table without a key, and later replaces those that it has.
                || (job.is(Job.Trait.FOLLOWS) && flow.source().table().keys().isEmpty())
                || !target.keepsRows(sessions.target())) {
            return List.of();
        } else if (isKeyed(target)) {
            return overwritten(fills);
        }
        // What a run appends on request, or as an increment, can only double the rows of a run that did not end.
        boolean asked = !run.name().isEmpty() || flow.source().isIncrement();
        if (!flow.sink().leavesRerunsOpen()) {
            return List.of();
        } else if (unrecorded
                && !asked
                && fills.stream().noneMatch(this::isOfThisRun)
                && flow.sink().statement() == null) {
            throw new SyncException(
                    flow.target()
                            + " has rows and no key, and receipts=false keeps no record of which they are, so a run could double them.\n"
                            + "To append them again, give dataSaveMode=APPEND_DATA; to replace them, empty the table, or give dataSaveMode=DROP_DATA.");
        }
        List<String> warnings = new ArrayList<>();
        for (Fill fill : fills) {
            Overlap overlap = (asked && !fill.isUnfinished())
                            || (isOfThisRun(fill) && (job.source().isCumulative() || !fill.earlier()))
                    ? Overlap.NONE
                    : overlap(fill);
            if (overlap == Overlap.CERTAIN
                    || (overlap == Overlap.UNKNOWN
                            && (isOwn(fill)
                                    || (fill.isUnfinished() && job.options().getJobName() == null)))) {
                throw new SyncException((isOwn(fill)
                                ? "this job"
                                : fill.entry() == null
                                        ? "a repair"
                                        : "another job, or this one as it was spelt before,")
                        + " has already written "
                        + (fill.isUnfinished() ? "some " : "") + "rows of " + fill.from() + " to "
                        + (flow.sink().statement() == null ? flow.target() + ", which has no key" : "this target")
                        + ", so this run would double the rows.\n"
                        + (fill.isUnfinished() && !(isOwn(fill) && run.number() == 1)
                                ? "That run did not end; its own command resumes it. "
                                : "")
                        + WAYS_OUT);
            } else if (overlap == Overlap.UNKNOWN) {
                warnings.add(flow.target() + " has no key, and holds rows of " + fill.from()
                        + " by another filter; a row that passes both is stored twice");
            }
        }
        return warnings;
    }

    /** A key that is still owed will be built first. */
    public boolean isKeyed(TargetPlan target) throws SQLException {
        return target.absorbsRepeats(sessions.target()) || isKeyOwed();
    }

    boolean isKeyOwed() throws SQLException {
        for (Debts debts : flow.database().debts(sessions)) {
            if (debts.of(flow.target()).stream().anyMatch(owed -> owed.stage() == DeferredDdl.Stage.PRIMARY_KEY)) {
                return true;
            }
        }
        return false;
    }

    private List<String> overwritten(List<Fill> fills) {
        List<Fill> others = fills.stream()
                .filter(fill -> !isOwn(fill) && !isOfSameTable(fill))
                .toList();
        for (Fill fill : others) {
            if (fill.from().isOfSameServer(from)
                    && fill.from().table().equalsIgnoreCase(from.table())
                    && flow.sink().all().connection().getTable() == null) {
                throw new SyncException(flow.target() + " holds the rows of " + fill.from()
                        + ", whose name differs only in case; give this table another name with table=NAME");
            }
        }
        return others.stream()
                .limit(1)
                .map(fill ->
                        flow.target() + " holds rows of " + fill.from() + ", and those with the same key are replaced")
                .toList();
    }

    /** The other jobs that are about to write the same rows, and so must not both go on. */
    public List<Fill> rivals(List<Fill> all) {
        return all.stream()
                .filter(fill -> !isOwn(fill)
                        && !fill.hasRows()
                        && fill.entry() != null
                        && fill.entry().state() == TargetEntry.State.PREPARED
                        && isOfSameTable(fill)
                        && isCertain(fill.from().filter()))
                .toList();
    }

    private boolean isCertain(String filter) {
        return filter.isEmpty() || from.filter().isEmpty() || filter.equals(from.filter());
    }

    /** Of two filters that differ, only the source can tell whether a row passes both. */
    private Overlap overlap(Fill fill) {
        if (!isOfSameTable(fill)
                // A repair does not note which files it has taken.
                || (job.source().isCumulative()
                        && !fill.job().equals(FillStore.REPAIR)
                        && !fill.written().contains(flow.source().id()))) {
            return Overlap.NONE;
        } else if (isCertain(fill.from().filter())) {
            return Overlap.CERTAIN;
        }
        Optional<String> theirs = Statements.plainCondition(fill.from().filter());
        Optional<String> ours = flow.destination().transforms().isEmpty() && !job.is(Job.Trait.OPAQUE)
                ? Optional.of("1 = 1")
                : Statements.plainCondition(from.filter());
        return theirs.flatMap(
                        one -> ours.flatMap(other -> flow.source().hasRowWith("(" + one + ") AND (" + other + ")")))
                .map(found -> found ? Overlap.CERTAIN : Overlap.NONE)
                .orElse(Overlap.UNKNOWN);
    }
}
