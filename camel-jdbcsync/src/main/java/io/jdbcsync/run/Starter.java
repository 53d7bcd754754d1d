package io.jdbcsync.run;

import static java.util.Objects.requireNonNullElse;

import io.jdbcsync.data.SyncException;
import io.jdbcsync.ledger.RunEntry;
import io.jdbcsync.ledger.RunStore;
import io.jdbcsync.options.SourceOptions;
import io.jdbcsync.plan.Job;
import io.jdbcsync.read.Source;
import io.jdbcsync.read.TablePlan;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether a job starts a run, resumes one, or has nothing to do. */
final class Starter {
    private static final Logger LOG = LoggerFactory.getLogger(Starter.class);

    private final Job job;
    private final String id;
    private final SourceOptions options;
    private final boolean restart;

    /** A run with its open plan. */
    record Start(RunEntry entry, Source.Reading reading) {}

    Starter(Job job, String id, boolean restart) {
        this.job = job;
        this.id = id;
        this.restart = restart;
        options = job.options();
    }

    /** Null if the run that was named is finished. */
    @Nullable
    Start start(@Nullable RunStore store) {
        if (store == null) {
            return fresh(null, Map.of());
        }
        RunEntry last = store.last().orElse(null);
        RunEntry named = options.getRunId() == null
                ? null
                : store.named(options.getRunId()).orElse(null);
        if (named != null && named.state() == RunEntry.State.DONE) {
            LOG.info("the run {} is finished, so there is nothing to do", named.name());
            return null;
        } else if (named != null && !named.isOpen() && !restart) {
            throw new SyncException(
                    "the run " + named.name() + " was abandoned for a newer one; give another runId, or --restart");
        } else if (last == null) {
            return begin(store, null, Map.of());
        }
        Choice choice = choose(store, last);
        if (choice.lost().hasLosses()) {
            choice.lost().forgetLosses(store);
        } else if (choice.resumes()) {
            LOG.info("resuming the run that began {}", last.started().truncatedTo(ChronoUnit.SECONDS));
        }
        return choice.resumes() ? resume(store, last) : begin(store, last, choice.marks());
    }

    /** The run that {@link #start} would give. Nothing is written. */
    Start foresee(RunStore store) {
        RunEntry last = store.last().orElse(null);
        Choice choice = last == null ? null : choose(store, last);
        return last != null && choice != null && choice.resumes()
                ? new Start(last, job.source().resume(store.plan(last)))
                : fresh(last, choice == null ? Map.of() : choice.marks());
    }

    private record Choice(boolean resumes, Map<String, String> marks, LostTargets lost) {}

    private Choice choose(RunStore store, RunEntry last) {
        Map<String, String> marks =
                new HashMap<>(job.source().marks(store.plan(last), last.state() == RunEntry.State.DONE));
        LostTargets lost = new LostTargets(job, id, last, empties() ? Set.of() : marks.keySet());
        marks.keySet().removeAll(lost.lostSources());
        boolean mine =
                !restart && (options.getRunId() == null || options.getRunId().equals(last.name()));
        if (!lost.hasLosses()) {
            return new Choice(mine && last.isOpen(), marks, lost);
        }
        // A new run would double the survivors that have no key, so the old one makes up for what is lost.
        boolean whole = options.getCursorColumn() == null && !job.source().isCumulative();
        return new Choice(mine && whole && lost.hasSurvivorsWithoutKey(), marks, lost);
    }

    /** A mode that empties the target needs every file again. */
    private boolean empties() {
        return job.sinks().stream().anyMatch(sink -> sink.options().empties());
    }

    private Start resume(RunStore store, RunEntry run) {
        Source.Reading reading = job.source().resume(store.plan(run));
        return guarded(reading, () -> {
            probe(reading);
            store.reopen(run);
            return new Start(run, reading);
        });
    }

    private Start begin(RunStore store, @Nullable RunEntry last, Map<String, String> marks) {
        Start fresh = fresh(last, marks);
        Source.Reading reading = fresh.reading();
        RunEntry wanted = fresh.entry();
        RunEntry stored = guarded(reading, () -> {
            probe(reading);
            new Preflight(job, id, wanted, reading.tablePlans()).check();
            store.ledger().create();
            return store.start(wanted, reading.plan());
        });
        if (stored.uid().equals(wanted.uid())) {
            return new Start(stored, reading);
        }
        reading.close();
        if (!stored.name().equals(wanted.name())) {
            throw new SyncException("another run of this job has just begun; start this one when that has ended");
        }
        LOG.info("another process has just begun this job, so its plan is taken");
        return new Start(stored, job.source().resume(store.plan(stored)));
    }

    private void probe(Source.Reading reading) {
        if (job.is(Job.Trait.DYNAMIC)
                || job.sinks().stream().anyMatch(sink -> sink.options().deletes())) {
            reading.probe();
        }
    }

    private static <T> T guarded(Source.Reading reading, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            reading.close();
            throw e;
        }
    }

    private Start fresh(@Nullable RunEntry last, Map<String, String> marks) {
        Source.Reading reading = job.source().plan(empties() ? Map.of() : marks);
        boolean keepsReceipts = job.source().isCumulative() && !empties();
        String uid = UUID.randomUUID().toString().replace("-", "");
        Instant now = Instant.now();
        RunEntry entry = new RunEntry(
                id,
                last == null ? 1 : last.number() + 1,
                uid,
                last != null && keepsReceipts ? last.scope() : uid,
                requireNonNullElse(job.options().getRunId(), ""),
                RunEntry.State.RUNNING,
                job.label(),
                now,
                now,
                0,
                reading.tablePlans().stream().mapToLong(TablePlan::chunks).sum(),
                0,
                "");
        return new Start(entry, reading);
    }
}
