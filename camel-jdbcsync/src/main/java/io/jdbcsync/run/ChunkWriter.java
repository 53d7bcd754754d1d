package io.jdbcsync.run;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.connection.Retry;
import io.jdbcsync.connection.Transactions;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Rows;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Times;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.Receipt;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Job;
import io.jdbcsync.plan.ObjectTransfer;
import io.jdbcsync.plan.TargetPlan;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.write.ObjectIds;
import io.jdbcsync.write.Refresh;
import io.jdbcsync.write.Rejects;
import io.jdbcsync.write.TableTarget;
import io.jdbcsync.write.Target;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** Writes one chunk to one target, once: the rows and their receipt commit together or not at all. */
final class ChunkWriter {
    private final Run run;
    private final Flow flow;
    private final Sink sink;
    private final @Nullable Receipt receipt;
    private final Receipts receipts;
    private final Transactions transactions;
    private final boolean joined;
    private int commits;
    private boolean committing;
    private @Nullable Refresh refresh;

    /** @param receipt null for a piece of a chunk */
    ChunkWriter(Run run, Flow flow, @Nullable Receipt receipt) {
        this.run = run;
        this.flow = flow;
        this.receipt = receipt;
        sink = flow.sink();
        receipts = run.receipts(flow.database());
        transactions = run.job().transactions();
        joined = transactions.isActive();
        if (run.job().is(Job.Trait.ATOMIC) && !joined && run.job().spansDatabases()) {
            throw new SyncException(
                    "the route is transacted, but not by JTA, so its targets cannot commit together; bind a jakarta.transaction.TransactionManager");
        }
    }

    /**
     * Whether the target's rows are to be read before they are written. Without a ledger a table's references to itself
     * stay, and its rows must then come in one statement.
     */
    static boolean compares(Session session, Flow flow, TargetPlan target, TargetEntry entry) throws SQLException {
        return !entry.is(TargetEntry.Fact.BEGAN_EMPTY)
                && target.target() instanceof TableTarget table
                && Refresh.suits(flow.sink(), session, table)
                && (flow.database().store() != null
                        || flow.database().references(session).to(flow.target()).stream()
                                .noneMatch(key -> key.child().equals(key.parent())));
    }

    long write(Rows rows) {
        // In the route's own transaction, only the whole exchange can be tried again.
        return joined ? attempt(rows) : Retry.run(() -> attempt(rows));
    }

    private long attempt(Rows rows) {
        if (isFiled()) {
            return 0;
        }
        Preparer.Ready ready = transactions.outside(
                () -> run.preparer().ready(flow, receipt != null ? Preparer.Portion.WHOLE : Preparer.Portion.PIECE));
        Set<Load.Trait> traits = traits(ready);
        committing = false;
        // An increment's rows are those that have changed.
        refresh = ready.comparing().get() && !flow.source().isIncrement() && ready.target() instanceof TableTarget table
                ? new Refresh(sink, table, ready.comparing())
                : null;
        try {
            return joined ? store(ready, rows, traits) : alone(ready, rows, traits);
        } catch (SyncException e) {
            // Another writer may have been first, or a commit may have succeeded unheard.
            if (e.failure() != Failure.TRANSIENT && !run.cancellation().isCancelled() && isFiled()) {
                return again(rows, e);
            } else if (refresh != null
                    && refresh.hasFailed()
                    && !run.cancellation().isCancelled()) {
                sink.dialect().notice(e.getMessage());
                return again(rows, e);
            } else if (e.failure() == Failure.DUPLICATE
                    && traits.contains(Load.Trait.FRESH_KEYS)
                    && !provesMerge(ready)) {
                ready.upserting().set(true);
                return again(rows, e);
            } else if (e.failure() == Failure.TRANSIENT
                    && committing
                    && ++commits >= sink.options().getMaxCommitAttempts()
                    && !isFiled()) {
                throw e.advising(
                                "That was the last of maxCommitAttempts=" + commits + "; the same job resumes the run.")
                        .as(Failure.OTHER);
            }
            throw e.failure() == Failure.DATA && ready.plan().table().isPresent()
                    ? Times.advisingOnZeroDates(e).advising(advice(ready))
                    : e;
        }
    }

    private long alone(Preparer.Ready ready, Rows rows, Set<Load.Trait> traits) {
        Lock turns = ready.turns();
        if (turns != null) {
            turns.lock();
        }
        try {
            return receipts.commit(
                    receipt,
                    ready,
                    () -> transactions.run(
                            Transactions.Span.ONE_DATABASE,
                            sink.options().getTransactionTimeoutSec(),
                            () -> store(ready, rows, traits)));
        } finally {
            if (turns != null) {
                turns.unlock();
            }
        }
    }

    private Set<Load.Trait> traits(Preparer.Ready ready) {
        Set<Load.Trait> traits = EnumSet.noneOf(Load.Trait.class);
        if (joined && transactions.isTwoPhase()) {
            traits.add(Load.Trait.TWO_PHASE);
        }
        if (receipt == null) {
            traits.add(Load.Trait.FEW);
        } else if (ready.entry().is(TargetEntry.Fact.BEGAN_EMPTY)
                && ready.rejects() == null
                && !ready.upserting().get()
                && ready.target() instanceof TableTarget table
                && table.isKeyed()
                // A repeated key either cannot come, or is refused by an index.
                && ((ready.alone()
                                && table.load().is(Load.Trait.DISTINCT)
                                && sink.options().isReceipts())
                        || (table.isEnforced() && !joined))) {
            traits.add(Load.Trait.FRESH_KEYS);
        }
        return traits;
    }

    /** Whether a taken key can only be another spelling, which the server has parsed into the same value. */
    private boolean provesMerge(Preparer.Ready ready) {
        return sink.options().isReceipts()
                && ready.target() instanceof TableTarget table
                && table.parsesKeys()
                && (run.job().is(Job.Trait.OPAQUE)
                        || (ready.alone()
                                && table.load().table().columns(table.load().key()).stream()
                                        .anyMatch(column -> column.type().kind().isText()
                                                && column.type().kind() != Kind.TEXT)));
    }

    private String advice(Preparer.Ready ready) {
        return (ready.entry().is(TargetEntry.Fact.CREATED)
                        ? "To give a column another type, drop " + flow.target() + " and set columnTypes=COLUMN:TYPE"
                        : "Mend the row, or alter the column (columnTypes does that for a created table)")
                + (run.job().is(Job.Trait.FOLLOWS) ? "." : "; rejectTable sets such rows aside.");
    }

    private long again(Rows rows, SyncException cause) {
        if (joined) {
            throw cause.as(Failure.TRANSIENT);
        }
        return attempt(rows);
    }

    private boolean isFiled() {
        return receipt != null && transactions.outside(() -> receipts.has(requireNonNull(receipt)));
    }

    private long store(Preparer.Ready ready, Rows rows, Set<Load.Trait> traits) {
        Session session = null;
        try {
            session = transactions.join(sink.database());
            if (ready.turns() != null) {
                receipts.takeTurn(session, flow.target());
            }
            Rejects rejects = ready.rejects();
            Rejects.Counts counts = writeWatched(session, ready, rows, traits);
            if (rejects != null && counts.rejected() > 0) {
                rejects.check(receipts.rejectedSoFar(session) + counts.rejected(), null);
            }
            receipts.file(session, receipt, ready, counts);
            Progress.Part part = run.part(flow.source());
            OptionalLong unchanged = refresh == null ? OptionalLong.empty() : refresh.unchanged();
            transactions.afterCommit(() -> {
                unchanged.ifPresent(part::leftAlone);
                part.written.addAndGet(counts.rows());
                if (part.rejected.getAndAdd(counts.rejected()) < Rejects.SAMPLES) {
                    part.samples.addAll(counts.samples());
                }
            });
            committing = true;
            return counts.rows();
        } catch (SQLException e) {
            throw ready.plan().table().isPresent()
                    ? sink.database().failure(e, ready.plan().writing()).at("writing " + flow.target())
                    : sink.database().failure(e).at("writing");
        } finally {
            if (session != null) {
                session.sending(false);
            }
        }
    }

    private Rejects.Counts writeWatched(Session session, Preparer.Ready ready, Rows rows, Set<Load.Trait> traits)
            throws SQLException {
        return sink.writing(
                session,
                sink.stages() ? List.of() : List.of(flow.target()),
                () -> write(session, ready, rows.feed().watched(watch(session)), traits));
    }

    /** The large objects follow the rows, whose bulk load leaves the session no room for them. */
    private Rejects.Counts write(Session session, Preparer.Ready ready, Feed rows, Set<Load.Trait> traits)
            throws SQLException {
        Target target = refresh != null ? refresh : ready.target();
        ObjectTransfer objects = ready.objects();
        if (objects == null) {
            return Rejects.write(ready.rejects(), session, target, rows, traits);
        }
        try (ObjectIds ids = new ObjectIds()) {
            Rejects.Counts counts = Rejects.write(ready.rejects(), session, target, objects.noting(rows, ids), traits);
            session.sending(false);
            ids.each(some -> objects.copy(session, some));
            return counts;
        }
    }

    /** Between two pulls from the source, it is the target that is being waited for. */
    private static Feed.Watcher watch(Session session) {
        return new Feed.Watcher() {
            @Override
            public void pulling() {
                session.sending(false);
            }

            @Override
            public void pulled(int rows) {
                session.sending(true);
            }
        };
    }
}
