package io.jdbcsync.run;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.Receipt;
import io.jdbcsync.ledger.TargetStore;
import io.jdbcsync.plan.TargetDatabase;
import io.jdbcsync.plan.TargetRules;
import io.jdbcsync.write.Rejects;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * For receipts=false: a receipt follows its commit, into another database's ledger or only this process's memory. A
 * key makes the chunk harmless to write again. Without one, a commit whose outcome is not known stops the job.
 */
final class LateReceipts implements Receipts {
    private final Run run;
    private final Database database;
    private final @Nullable TargetStore store;
    private final Map<Receipt, Rejects.Counts> committing = new ConcurrentHashMap<>();
    private final Set<Receipt> filed = ConcurrentHashMap.newKeySet();
    private final Set<Receipt> own = ConcurrentHashMap.newKeySet();
    private final AtomicLong rejected = new AtomicLong();

    LateReceipts(Run run, TargetDatabase database) {
        this.run = run;
        this.database = database.database();
        store = database.store();
    }

    private <T> T inLedger(TargetStore ledger, Database.Work<T> work) {
        return run.job().transactions().outside(() -> ledger.ledger().database().ask(Database.Role.LEDGER, work));
    }

    @Override
    public boolean has(Receipt receipt) {
        TargetStore ledger = store;
        return ledger == null ? filed.contains(receipt) : inLedger(ledger, session -> ledger.has(session, receipt));
    }

    @Override
    public void takeTurn(Session session, TableName target) {
        // This process's own turns are all that there can be.
    }

    @Override
    public long rejectedSoFar(Session session) {
        TargetStore ledger = store;
        return ledger == null ? rejected.get() : inLedger(ledger, other -> ledger.rejected(other, run.entry()));
    }

    @Override
    public void file(Session session, @Nullable Receipt receipt, Preparer.Ready ready, Rejects.Counts counts) {
        TargetStore ledger = store;
        if (receipt == null) {
            return;
        } else if (!TargetRules.isAtLeastOnceSafe(ready.plan())
                && (committing.containsKey(receipt)
                        || (ledger != null && !inLedger(ledger, other -> ledger.announce(other, receipt))))) {
            throw inDoubt(ready);
        } else if (ledger != null) {
            inLedger(ledger, other -> {
                ledger.fence(other, receipt.target(), receipt.uid());
                return true;
            });
        }
        committing.put(receipt, counts);
        if (!own.contains(receipt)) {
            run.job().transactions().afterCommit(() -> record(receipt));
        }
    }

    private static SyncException inDoubt(Preparer.Ready ready) {
        return new SyncException("a commit to " + ready.entry().table()
                + " was cut off, and with neither a key nor a receipt nothing tells whether it took effect.\n"
                + "verify --repair makes the table right, and so does --restart with dataSaveMode=DROP_DATA.");
    }

    @Override
    public long commit(@Nullable Receipt receipt, Preparer.Ready ready, Supplier<Long> transaction) {
        if (receipt == null) {
            return transaction.get();
        }
        own.add(receipt);
        // A session from before the commit does not outlive a crash that loses it.
        try (Session witness = database.dialect().lazyCommits() == null ? null : database.open(Database.Role.LEDGER)) {
            long rows = transaction.get();
            if (witness != null) {
                database.dialect().awaitDurable(witness, run.cancellation()::sleep);
            }
            record(receipt);
            return rows;
        } catch (SQLException | SyncException e) {
            SyncException failure = e instanceof SQLException told ? database.failure(told) : (SyncException) e;
            TargetStore ledger = store;
            if (failure.failure().isRefusedRow() && committing.remove(receipt) != null && ledger != null) {
                inLedger(ledger, session -> {
                    ledger.retract(session, receipt);
                    return true;
                });
            }
            throw failure.failure() == Failure.TRANSIENT
                            && committing.containsKey(receipt)
                            && !TargetRules.isAtLeastOnceSafe(ready.plan())
                    ? inDoubt(ready)
                    : failure;
        } finally {
            own.remove(receipt);
        }
    }

    private void record(Receipt receipt) {
        Rejects.Counts counts = requireNonNull(committing.get(receipt));
        TargetStore ledger = store;
        if (ledger == null) {
            filed.add(receipt);
            rejected.addAndGet(counts.rejected());
        } else {
            inLedger(ledger, session -> {
                if (!ledger.has(session, receipt)) {
                    ledger.file(session, receipt, counts.rows(), counts.rejected());
                }
                return true;
            });
        }
        committing.remove(receipt);
    }
}
