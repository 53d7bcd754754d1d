package io.jdbcsync.follow;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.ledger.Fill;
import io.jdbcsync.ledger.FillStore;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.ledger.TargetStore;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Job;
import io.jdbcsync.plan.Plan;
import io.jdbcsync.plan.Refill;
import io.jdbcsync.plan.TargetDatabase;
import io.jdbcsync.plan.TargetPlan;
import io.jdbcsync.plan.TargetRules;
import io.jdbcsync.verify.Mender;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A target table between a follower's transactions: what has become of it, and what it needs before it is filled again. */
record FollowedTarget(Plan plan, FollowedTables.Followed table, Flow flow) {
    /** What may have happened to it behind the job's back. */
    enum State {
        KEPT,
        /** It is empty as its source is, and the ledger does not know that yet. */
        VACANT,
        /** It is gone, or empty although neither the job nor its source has left it so. */
        EMPTIED,
        /** Another job has emptied it or written over it. */
        TAKEN
    }

    private TargetStore store() {
        return requireNonNull(flow.database().store());
    }

    private @Nullable TargetEntry entry(TargetDatabase.Sessions sessions) throws SQLException {
        return store().target(sessions.ledger(), flow.target()).orElse(null);
    }

    private boolean hasOwnRows(TargetDatabase.Sessions sessions) throws SQLException {
        Refill refill = new Refill(plan, flow, sessions);
        return refill.fills().stream().anyMatch(fill -> refill.isOwn(fill) && fill.hasRows());
    }

    State state(LogSource source) {
        return flow.database().ask(sessions -> {
            TargetEntry entry = entry(sessions);
            if (entry != null && (entry.state() == TargetEntry.State.VOID || entry.state() == TargetEntry.State.LOST)) {
                return State.TAKEN;
            }
            Table there = flow.sink().describe(sessions.target(), flow.target());
            // Where the route has its own say, the table's rows may never have gone this way.
            if ((there != null
                            && ((entry != null && entry.is(TargetEntry.Fact.LEFT_EMPTY))
                                    || flow.sink().hasRows(sessions.target(), there)))
                    || (plan.job().is(Job.Trait.OPAQUE) && !hasOwnRows(sessions))) {
                return State.KEPT;
            }
            Dialect dialect = source.database().dialect();
            return there == null
                            || source.ask((log, session) -> !session.texts(dialect.rowAt(
                                            "SELECT 1 FROM "
                                                    + dialect.only(table.plan().table()),
                                            0))
                                    .isEmpty())
                    ? State.EMPTIED
                    : State.VACANT;
        });
    }

    boolean hasRows() {
        return flow.database().ask(sessions -> {
            Table there = flow.sink().describe(sessions.target(), flow.target());
            return there != null && flow.sink().hasRows(sessions.target(), there);
        });
    }

    /** Whether all of its rows are this table's, so that they may be replaced wholesale. */
    boolean isReplaceable() {
        return flow.database().hasOneStream(flow.target())
                && flow.database().ask(sessions -> {
                    TargetEntry entry = entry(sessions);
                    Refill refill = new Refill(plan, flow, sessions);
                    return entry != null
                            && entry.isAllOwn()
                            && refill.fills().stream().allMatch(refill::isOfSameTable);
                });
    }

    /** Fails where the target has rows that reading the table would delete, and that the job has not written. */
    void refuseOthersRows() {
        flow.database().stored();
        if (!flow.sink().options().empties() && hasRows() && !flow.database().ask(this::hasOwnRows)) {
            throw new SyncException(flow.target() + " has rows that this job has not written, and "
                    + table.plan().label()
                    + (table.isKeyed() ? " is new to the job" : " has no key to meet them by")
                    + "; --restart or dataSaveMode=DROP_DATA replaces them");
        }
    }

    /** Fails with what would keep the table's rows or changes from it, and changes nothing. */
    void check() {
        flow.database().ask(sessions -> {
            Table there = flow.sink().describe(sessions.target(), flow.target());
            TargetPlan target = new TargetPlan(
                    sessions.target(),
                    plan,
                    flow,
                    there == null ? TargetPlan.Stage.UNPREPARED : TargetPlan.Stage.PREPARED,
                    TargetRules.typed(entry(sessions)));
            Replay.refuse(table, flow, target);
            Refill refill = new Refill(plan, flow, sessions);
            for (Fill fill : table.isKeyed() || there == null || !flow.sink().hasRows(sessions.target(), there)
                    ? List.<Fill>of()
                    : refill.fills()) {
                if (fill.hasRows()
                        && !refill.isOfSameTable(fill)
                        && !flow.sink().options().empties()) {
                    throw new SyncException(flow.target() + " also holds rows of " + fill.from() + ", and "
                            + table.plan().label()
                            + " has no key to tell its own by; empty it, or give it a table of its own");
                }
            }
            if (!table.isKeyed()
                    && plan.flowsInto(flow.database(), flow.target()).stream()
                            .anyMatch(other -> !other.source().equals(flow.source()))) {
                throw new SyncException(flow.target() + " takes several tables, and "
                        + table.plan().label() + " has no key to tell its own rows by; give it a table of its own");
            }
            List<String> written = target.table().orElseThrow().load().names();
            for (Column column : there == null ? List.<Column>of() : there.columns()) {
                if (column.fill() == Column.Fill.WRITER && !written.contains(column.name())) {
                    flow.sink()
                            .dialect()
                            .notice(table.plan().label() + " has no " + column.name() + ", so " + flow.target()
                                    + " keeps the values that it has there, and new rows get its default");
                }
            }
            return true;
        });
    }

    /** Creates what it lacks, and records that this job fills it, so that a copy cannot double its rows. */
    void claim() {
        TargetEntry entry = flow.database().ask(sessions -> {
            Table there = flow.sink().describe(sessions.target(), flow.target());
            TargetEntry known = entry(sessions);
            TargetEntry claimed = (known != null
                            ? known
                            : new TargetEntry(
                                    flow.target(),
                                    plan.run().uid(),
                                    plan.run().scope(),
                                    TargetEntry.State.FINISHED,
                                    Set.of()))
                    .in(TargetEntry.State.FINISHED)
                    .with(TargetEntry.Fact.CREATED, there == null)
                    .with(
                            TargetEntry.Fact.BEGAN_EMPTY,
                            there == null
                                    || flow.sink().options().empties()
                                    || !flow.sink().hasRows(sessions.target(), there));
            store().save(sessions.ledger(), claimed);
            return claimed;
        });
        Mender.shape(plan, flow);
        flow.database().ask(sessions -> {
            Refill refill = new Refill(plan, flow, sessions);
            Table there = requireNonNull(flow.sink().describe(sessions.target(), flow.target()));
            boolean replaced = !table.isKeyed() || !flow.sink().hasRows(sessions.target(), there);
            FillStore fills = store().fills();
            fills.erase(
                    sessions.ledger(),
                    flow.target(),
                    refill.fills().stream()
                            .filter(fill -> refill.isOwn(fill) ? refill.isOfSameTable(fill) : replaced)
                            .toList());
            fills.add(
                    sessions.ledger(),
                    flow.target(),
                    new Fill(
                            store().job(),
                            flow.sourceId(plan.job()),
                            refill.fill().from(),
                            null,
                            true,
                            Set.of()));
            // Creating the table has voided all that was known of it.
            store().save(sessions.ledger(), entry);
            return true;
        });
    }
}
