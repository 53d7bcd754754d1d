package io.jdbcsync.run;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.cluster.Lane;
import io.jdbcsync.connection.Cancellation;
import io.jdbcsync.connection.CommitLog;
import io.jdbcsync.connection.Database;
import io.jdbcsync.connection.Retry;
import io.jdbcsync.connection.Ticker;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.ledger.RunEntry;
import io.jdbcsync.ledger.RunStore;
import io.jdbcsync.plan.Job;
import io.jdbcsync.read.Source;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.read.Throttle;
import io.jdbcsync.schema.Sink;
import java.io.Serializable;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A run that this process is working on. */
public final class Run implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Run.class);

    private final Job job;
    private final RunEntry entry;
    private final @Nullable RunStore store;
    private final Source.Reading reading;
    private final Progress progress;
    private final Cancellation cancellation;
    private final Map<TablePlan, Progress.Part> parts = new LinkedHashMap<>();
    private final Map<String, TablePlan> byId = new HashMap<>();
    private final Map<Object, TargetDatabase> targetDbs = Collections.synchronizedMap(new LinkedHashMap<>());
    private final Queue<String> unmarked = new ConcurrentLinkedQueue<>();
    private final @Nullable Throttle throttle;
    private final Ticker heartbeat;

    private Run(Job job, Starter.Start start, @Nullable RunStore store, Progress progress, @Nullable Lane lane) {
        this.job = job;
        this.store = store;
        this.progress = progress;
        entry = start.entry();
        reading = start.reading();
        cancellation = Cancellation.current();
        reading.tablePlans()
                .forEach(tablePlan -> parts.put(
                        tablePlan,
                        progress.add(tablePlan, Math.max(1, job.destinations().size()))));
        reading.tablePlans().forEach(tablePlan -> byId.put(tablePlan.id(), tablePlan));
        Long rate = job.options().getMaxRowsPerSecond();
        throttle = rate == null ? null : new Throttle((double) rate / (lane == null ? 1 : lane.of()));
        progress.planned(entry.name().isEmpty() ? entry.uid() : entry.name());
        // The leader alone shows that the run is alive, and settles what a lost process left in doubt.
        heartbeat = new Ticker("ledger", 1000, () -> {
            if (lane == null || !unmarked.isEmpty()) {
                mark();
            }
            if (lane == null && job.is(Job.Trait.ATOMIC)) {
                recover(job, store, databases());
            }
        });
    }

    /** Starts or resumes the job; null if there is nothing to do. The thread's {@link Cancellation} governs the run. */
    public static @Nullable Run open(Job job, Progress progress, boolean restart) {
        job.transactions().warmUp();
        String id = job.id();
        RunStore store = job.ledger() == null ? null : new RunStore(job.ledger(), id);
        List<Database> databases = job.databases();
        databases.forEach(database -> TargetDatabase.check(job, database, databases.size()));
        if (store == null) {
            LOG.warn(
                    "this route writes to no database and has no ledgerUrl, so a run that is cut short starts from the beginning");
        } else if (job.destinations().isEmpty() && !job.is(Job.Trait.DYNAMIC)) {
            LOG.warn("this route writes to no database, so a chunk that is cut short is sent again: at least once");
        } else if (databases.size() > 1 && store.ledger().exists()) {
            // Whether or not this run is atomic, the last one may have been.
            recover(job, store, databases);
        }
        Starter.Start start = new Starter(job, id, restart).start(store);
        return start == null ? null : new Run(job, start, store, progress, null);
    }

    /** Joins a run that another process leads, to work on the chunks that it hands out. */
    public static Run join(Job job, Progress progress, Lane lane) {
        RunStore store = new RunStore(requireNonNull(job.ledger()), lane.job());
        RunEntry entry =
                store.last().filter(last -> last.uid().equals(lane.run())).orElseThrow(RunStore::replaced);
        return new Run(job, new Starter.Start(entry, job.source().resume(lane.plan())), store, progress, lane);
    }

    private static void recover(Job job, @Nullable RunStore store, List<Database> databases) {
        if (store != null && job.transactions().isOurs()) {
            databases.forEach(database -> Retry.run(() -> {
                try {
                    job.transactions().recover(store, database);
                    return true;
                } catch (SQLException e) {
                    throw database.failure(e);
                }
            }));
        }
    }

    /** One chunk of one table. */
    public record Task(String table, int chunk) implements Serializable {}

    /** The chunks that are not done, in waves: each wave waits for the one before, as children wait for parents. */
    public List<List<Task>> waves() {
        Predicate<Task> done = done();
        job.sinks().forEach(this::targetDb);
        Map<Integer, List<Task>> waves = new TreeMap<>();
        long marked = 0;
        for (TablePlan tablePlan : tablePlans()) {
            int depth = targetDbs().stream()
                    .mapToInt(targetDb -> targetDb.depth(tablePlan))
                    .max()
                    .orElse(0);
            for (int chunk = 0; chunk < tablePlan.chunks(); chunk++) {
                Task task = new Task(tablePlan.id(), chunk);
                boolean isDone = done.test(task);
                marked += isDone ? 1 : 0;
                // Only its exchange tells where a chunk of a dynamic route went, and those targets must be finished
                // too.
                if (isDone && !job.is(Job.Trait.DYNAMIC)) {
                    part(tablePlan).done.incrementAndGet();
                    part(tablePlan).earlier.incrementAndGet();
                } else {
                    waves.computeIfAbsent(depth, first -> new ArrayList<>()).add(task);
                }
            }
        }
        if (store != null && marked != entry.chunksDone()) {
            store.countDone(entry, marked);
        }
        return List.copyOf(waves.values());
    }

    /** Which chunks the ledger has as done at this moment. */
    public Predicate<Task> done() {
        Set<String> done = store == null ? Set.of() : store.done(entry);
        return task -> done.contains(id(task));
    }

    private static String id(Task task) {
        return Names.digest(task.table(), task.chunk());
    }

    /** Sends one chunk through the route until it is done, or fails for good. */
    public void deliver(Task task, Consumer<Delivery> route) {
        TablePlan tablePlan = tablePlan(task);
        Instant from = Instant.now();
        AtomicLong rows = new AtomicLong();
        boolean done = false;
        try {
            cancellation.govern(() -> Retry.run(() -> {
                try (Delivery delivery = new Delivery(this, tablePlan, task.chunk())) {
                    route.accept(delivery);
                    rows.set(delivery.conclude());
                    return true;
                }
            }));
            done = true;
            part(tablePlan).done.incrementAndGet();
            unmarked.add(id(task));
        } catch (SyncException e) {
            throw cancellation.isCancelled() ? Cancellation.stopped() : e.at(tablePlan.label());
        } finally {
            progress.record(new Progress.Span(
                    part(tablePlan).name(),
                    String.valueOf(task.chunk()),
                    Thread.currentThread().getName(),
                    from,
                    Instant.now(),
                    rows.get(),
                    done));
        }
    }

    public synchronized void mark() {
        List<String> chunks = new ArrayList<>();
        for (String chunk = unmarked.poll(); chunk != null; chunk = unmarked.poll()) {
            chunks.add(chunk);
        }
        if (store != null) {
            try {
                store.markDone(entry, chunks);
            } catch (SyncException e) {
                unmarked.addAll(chunks);
                throw e;
            }
        }
    }

    /** Once every chunk is done: publishes what was staged, builds indexes, and closes the run. */
    public void finish() {
        heartbeat.close();
        Retry.run(() -> {
            mark();
            return true;
        });
        if (job.is(Job.Trait.ATOMIC)) {
            recover(job, store, databases());
        }
        targetDbs().forEach(TargetDatabase::finish);
        if (store != null) {
            Retry.run(() -> {
                checkCurrent();
                if (job.source().isCumulative()) {
                    // A resumed run lists its files again, and only those that it has found count as loaded.
                    store.replan(entry, reading.plan());
                }
                store.end(entry, RunEntry.State.DONE, storedRows(), "");
                return true;
            });
            if (job.is(Job.Trait.ATOMIC)) {
                store.forgetCommits();
            }
        }
    }

    /** Records why the run failed, if the ledger can be reached soon. */
    public void fail(SyncException failure) {
        heartbeat.close();
        Thread recording = Ticker.daemon("ledger", () -> {
            try {
                if (store != null) {
                    mark();
                    store.end(entry, RunEntry.State.FAILED, storedRows(), failure.getMessage());
                }
            } catch (SyncException e) {
                LOG.debug("could not record the failure", e);
            }
        });
        try {
            recording.join(3000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void abandon(SyncException failure) {
        if (store != null) {
            store.end(entry, RunEntry.State.ABANDONED, 0, failure.getMessage());
        }
    }

    private long storedRows() {
        return targetDbs().stream().mapToLong(TargetDatabase::storedRows).sum();
    }

    void checkCurrent() {
        if (store != null
                && store.last()
                        .filter(last -> last.uid().equals(entry.uid()) && last.state() != RunEntry.State.ABANDONED)
                        .isEmpty()) {
            throw RunStore.replaced();
        }
    }

    public TargetDatabase targetDb(Sink sink) {
        Object key = TargetDatabase.key(sink);
        TargetDatabase known = targetDbs.get(key);
        if (known != null) {
            return known;
        }
        if (job.is(Job.Trait.DYNAMIC)) {
            job.check(sink);
            TargetDatabase.check(job, sink.database(), 2);
            recover(job, store, List.of(sink.database()));
        }
        return targetDbs.computeIfAbsent(key, unknown -> new TargetDatabase(this, sink));
    }

    public List<TargetDatabase> targetDbs() {
        synchronized (targetDbs) {
            return List.copyOf(targetDbs.values());
        }
    }

    private List<Database> databases() {
        return targetDbs().stream().map(TargetDatabase::database).distinct().toList();
    }

    boolean isTwoPhase() {
        return job.is(Job.Trait.DYNAMIC) || job.databases().size() > 1;
    }

    /** As many chunks at once as the options and the targets allow. */
    public int threads() {
        boolean alone = job.sinks().stream().anyMatch(sink -> sink.dialect().lacks(Dialect.Lack.CONCURRENT_WRITERS));
        if (alone && job.options().getParallelism() != null && job.options().getParallelism() > 1) {
            LOG.warn("parallelism is replaced by 1: the target takes one writer at a time");
        }
        return alone ? 1 : job.options().threads();
    }

    public TablePlan tablePlan(Task task) {
        TablePlan tablePlan = byId.get(task.table());
        if (tablePlan == null) {
            throw new SyncException(task.table() + " has gone since the run was planned");
        }
        return tablePlan;
    }

    boolean isIncrement(String table) {
        TablePlan tablePlan = byId.get(table);
        return tablePlan != null && tablePlan.isIncrement();
    }

    /** With the snapshot that this process holds now, which the stored plan may not name. */
    public String plan() {
        return reading.plan();
    }

    List<TablePlan> tablePlans() {
        return reading.tablePlans();
    }

    public Progress.Part part(TablePlan tablePlan) {
        return requireNonNull(parts.get(tablePlan));
    }

    Feed throttled(Feed feed) {
        return throttle == null ? feed : feed.watched(throttle);
    }

    public Job job() {
        return job;
    }

    public RunEntry entry() {
        return entry;
    }

    @Nullable
    CommitLog commitLog() {
        return store;
    }

    Cancellation cancellation() {
        return cancellation;
    }

    @Override
    public void close() {
        heartbeat.close();
        reading.close();
    }
}
