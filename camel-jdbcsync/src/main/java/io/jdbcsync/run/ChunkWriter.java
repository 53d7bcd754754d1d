package io.jdbcsync.run;

import io.jdbcsync.connection.Retry;
import io.jdbcsync.connection.Transactions;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Rows;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.Receipt;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.plan.Job;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.write.Rejects;
import io.jdbcsync.write.Target;
import java.sql.SQLException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes one chunk to one target, once: the rows and their receipt commit together or not at all. */
final class ChunkWriter {
    private final Run run;
    private final TargetDatabase targetDb;
    private final Sink sink;
    private final TablePlan tablePlan;
    private final TableName name;
    private final Transactions transactions;
    private final boolean joined;
    private int commits;

    ChunkWriter(Run run, TargetDatabase targetDb, Sink sink, TablePlan tablePlan, TableName name) {
        this.run = run;
        this.targetDb = targetDb;
        this.sink = sink;
        this.tablePlan = tablePlan;
        this.name = name;
        transactions = run.job().transactions();
        joined = transactions.isActive();
        if (run.job().is(Job.Trait.ATOMIC) && !joined && run.isTwoPhase()) {
            throw new SyncException(
                    "the route is transacted, but not by JTA, so its targets cannot commit together; bind a jakarta.transaction.TransactionManager");
        }
    }

    /** @param receipt null for a piece of a chunk */
    long write(Rows rows, @Nullable Receipt receipt) {
        // In the route's own transaction, only the whole exchange can be tried again.
        return joined ? attempt(rows, receipt) : Retry.run(() -> attempt(rows, receipt));
    }

    private long attempt(Rows rows, @Nullable Receipt receipt) {
        if (isFiled(receipt)) {
            return 0;
        }
        boolean direct = false;
        TargetDatabase.Ready ready = null;
        try {
            TargetDatabase.Ready target =
                    transactions.outside(() -> targetDb.ready(sink, tablePlan, rows.table(), name, receipt != null));
            ready = target;
            direct = receipt != null && target.insertsFirst(!joined);
            Target.Way way = new Target.Way(direct, joined && transactions.isTwoPhase(), receipt == null);
            Supplier<Long> work = () -> store(target, rows, receipt, way);
            return joined
                    ? work.get()
                    : transactions.run(
                            Transactions.Span.ONE_DATABASE, sink.options().getTransactionTimeoutSec(), work);
        } catch (SyncException e) {
            // Another writer may have been first, or a commit may have succeeded unheard.
            if (e.failure() != Failure.TRANSIENT && !run.cancellation().isCancelled() && isFiled(receipt)) {
                return again(rows, receipt, e);
            } else if (direct && ready != null && e.failure() == Failure.DUPLICATE) {
                ready.upsertFromNowOn();
                return again(rows, receipt, e);
            } else if (e.failure() == Failure.TRANSIENT
                    && e.getMessage().startsWith("commit")
                    && ++commits >= sink.options().getMaxCommitAttempts()
                    && !isFiled(receipt)) {
                throw e.advising(
                                "That was the last of maxCommitAttempts=" + commits + "; the same job resumes the run.")
                        .as(Failure.OTHER);
            }
            throw e.failure() == Failure.DATA && sink.statement() == null ? e.advising(advice(ready)) : e;
        }
    }

    private String advice(TargetDatabase.@Nullable Ready ready) {
        return ready != null && ready.entry().is(TargetEntry.Fact.CREATED)
                ? "To give a column another type, drop " + name
                        + " and set columnTypes=COLUMN:TYPE; rejectTable sets such rows aside."
                : "Mend the row, or alter the column (columnTypes does that for a created table); rejectTable sets such rows aside.";
    }

    private long again(Rows rows, @Nullable Receipt receipt, SyncException cause) {
        if (joined) {
            throw cause.as(Failure.TRANSIENT);
        }
        return attempt(rows, receipt);
    }

    private boolean isFiled(@Nullable Receipt receipt) {
        return receipt != null && transactions.outside(() -> targetDb.isFiled(receipt));
    }

    private long store(TargetDatabase.Ready ready, Rows rows, @Nullable Receipt receipt, Target.Way way) {
        Session session = null;
        try {
            session = transactions.join(sink.database());
            Feed feed = rows.feed().watched(watch(session));
            Rejects rejects = ready.rejects();
            Rejects.Counts counts = Rejects.write(rejects, session, ready.target(), feed, way);
            if (rejects != null && counts.rejected() > 0) {
                rejects.check(targetDb.rejectedSoFar(session) + counts.rejected(), null);
            }
            if (receipt != null) {
                targetDb.store().file(session, receipt, counts.rows(), counts.rejected());
            } else {
                targetDb.store()
                        .fence(session, TargetEntry.id(name), run.entry().uid());
            }
            Progress.Part part = run.part(tablePlan);
            transactions.afterCommit(() -> {
                part.written.addAndGet(counts.rows());
                if (part.rejected.getAndAdd(counts.rejected()) < Rejects.SAMPLES) {
                    part.samples.addAll(counts.samples());
                }
            });
            return counts.rows();
        } catch (SQLException e) {
            throw sink.database().failure(e).at(sink.statement() == null ? "writing " + name : "writing");
        } finally {
            if (session != null) {
                session.sending(false);
            }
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
