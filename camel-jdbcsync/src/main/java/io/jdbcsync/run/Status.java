package io.jdbcsync.run;

import io.jdbcsync.connection.Database;
import io.jdbcsync.ledger.Ledger;
import io.jdbcsync.ledger.RunEntry;
import io.jdbcsync.ledger.RunStore;
import io.jdbcsync.ledger.TargetStore;
import java.util.List;

/** How far each run came, as any machine can tell from the ledger. */
public final class Status {
    private Status() {}

    /** An open run's rows are counted from its receipts, since its process may have died. */
    public static List<RunEntry> runs(Ledger ledger) {
        return RunStore.newest(ledger).stream()
                .map(run -> {
                    long stored = run.isOpen()
                            ? ledger.database()
                                    .ask(
                                            Database.Role.LEDGER,
                                            session -> new TargetStore(ledger, run.job(), "").rows(session, run))
                            : 0;
                    return run.withRows(Math.max(stored, run.rows()));
                })
                .toList();
    }
}
