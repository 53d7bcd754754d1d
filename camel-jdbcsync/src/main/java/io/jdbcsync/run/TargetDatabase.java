package io.jdbcsync.run;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.Ledger;
import io.jdbcsync.ledger.Receipt;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.ledger.TargetStore;
import io.jdbcsync.plan.Job;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.schema.References;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.schema.TargetNames;
import io.jdbcsync.write.Rejects;
import io.jdbcsync.write.TableTarget;
import io.jdbcsync.write.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One database that a run writes to, with its targets. */
public final class TargetDatabase {
    private final Run run;
    private final Database database;
    private final TargetStore store;
    private final String job;
    private final Map<Sink, TargetNames> names = new ConcurrentHashMap<>();
    private final Map<List<Object>, Ready> ready = new ConcurrentHashMap<>();
    private final Map<TablePlan, List<TableName>> expected = new HashMap<>();
    private final Map<TableName, Integer> streams = new HashMap<>();
    private final References references;

    /** A target that is prepared, for rows of one shape. */
    record Ready(TargetEntry entry, Target target, @Nullable Rejects rejects, boolean alone, AtomicBoolean upserting) {
        boolean insertsFirst(boolean retriesCheaply) {
            return entry.is(TargetEntry.Fact.BEGAN_EMPTY)
                    && rejects == null
                    && !upserting.get()
                    && target instanceof TableTarget table
                    && table.mayInsertFirst(retriesCheaply, alone);
        }

        void upsertFromNowOn() {
            upserting.set(true);
        }
    }

    public TargetDatabase(Run run, Sink first) {
        this.run = run;
        database = first.database();
        job = run.entry().job();
        Ledger home = run.job().ledger();
        store = home != null && home.isAt(database, first.options().getLedgerSchema())
                ? new TargetStore(home, job)
                : store(first, job);
        store.ledger().create();
        for (Job.Destination destination : run.job().destinations()) {
            for (TablePlan tablePlan : key(destination.sink()).equals(key(first))
                            && destination.sink().statement() == null
                    ? run.tablePlans()
                    : List.<TablePlan>of()) {
                Table shape = destination.shape(tablePlan);
                if (!shape.name().name().isEmpty()
                        || destination.sink().all().connection().getTable() != null) {
                    TableName name = name(destination.sink(), shape);
                    expected.computeIfAbsent(tablePlan, unknown -> new ArrayList<>())
                            .add(name);
                    streams.merge(name, 1, Integer::sum);
                }
            }
        }
        references = database.ask(
                Database.Role.LEDGER, session -> new References(session, database.dialect(), streams.keySet()));
    }

    static Object key(Sink sink) {
        return Arrays.asList(sink.database(), sink.options().getLedgerSchema());
    }

    static TargetStore store(Sink sink, String job) {
        return new TargetStore(new Ledger(sink.database(), sink.options().getLedgerSchema()), job);
    }

    static TableName staging(String job, TableName table) {
        return table.sibling(
                Ledger.PREFIX + "stage_" + Names.digest(job, table.name()).substring(0, 12));
    }

    /** Refuses, or gives notice of, a database that cannot keep the promises. */
    static void check(Job job, Database database, int databases) {
        Dialect dialect = database.dialect();
        if (dialect.lacks(Dialect.Lack.WRITING)) {
            throw new SyncException(database.address() + " can be a source only");
        } else if (dialect.lacks(Dialect.Lack.TRANSACTIONS)) {
            dialect.notice(
                    database.address()
                            + " has no transactions, so a chunk that is cut short is written again: only a target key keeps its rows single");
        }
        String obstacle =
                job.is(Job.Trait.ATOMIC) && databases > 1 ? job.transactions().twoPhaseObstacle(database) : null;
        if (obstacle != null) {
            throw new SyncException(database.address() + " cannot commit together with another target: " + obstacle
                    + ".\nWithout --atomic or transacted(), each target still gets every row once.");
        }
    }

    public Database database() {
        return database;
    }

    public TargetStore store() {
        return store;
    }

    References references() {
        return references;
    }

    public TableName name(Sink sink, Table shape) {
        return names.computeIfAbsent(sink, this::names).of(shape);
    }

    private TargetNames names(Sink sink) {
        return names(sink, run.tablePlans());
    }

    public static TargetNames names(Sink sink, List<TablePlan> tablePlans) {
        return new TargetNames(
                sink,
                tablePlans.stream().map(tablePlan -> tablePlan.table().name()).toList());
    }

    int depth(TablePlan tablePlan) {
        return expected.getOrDefault(tablePlan, List.of()).stream()
                .mapToInt(references::depth)
                .max()
                .orElse(0);
    }

    boolean isFiled(Receipt receipt) {
        return database.ask(Database.Role.LEDGER, session -> store.has(session, receipt));
    }

    /** @param whole whether the rows are a whole chunk, with a receipt */
    public Ready ready(Sink sink, TablePlan tablePlan, Table shape, TableName name, boolean whole) {
        // Files of one shape share what is ready.
        List<Object> key = List.of(sink, run.job().source().isCumulative() ? "" : tablePlan, shape, whole);
        Ready known = ready.get(key);
        if (known != null) {
            return known;
        }
        synchronized (this) {
            return ready.computeIfAbsent(key, unknown -> {
                boolean alone = whole
                        && streams.getOrDefault(name, 0) == 1
                        && !run.job().is(Job.Trait.OPAQUE);
                return store.ledger()
                        .locked(
                                job,
                                (session, held) -> new Preparer(run, this, sink, tablePlan, shape, session)
                                        .ready(name, whole, alone, held));
            });
        }
    }

    TableName rejectTable(Sink sink, Table shape) {
        return names.computeIfAbsent(sink, this::names)
                .beside(requireNonNull(sink.options().getRejectTable()), shape);
    }

    String rejectLock() {
        return Names.digest(job, "rejects");
    }

    /** Chunks with rejects commit one at a time, so that their sum is exact. */
    long rejectedSoFar(Session session) throws SQLException {
        store.ledger().take(session, rejectLock());
        return store.rejected(session, run.entry());
    }

    long storedRows() {
        return database.once(Database.Role.LEDGER, session -> store.rows(session, run.entry()));
    }

    void finish() {
        store.ledger().locked(job, (session, held) -> {
            new Finisher(run, this, session).finish();
            return true;
        });
    }
}
