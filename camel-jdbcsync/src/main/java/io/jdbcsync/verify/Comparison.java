package io.jdbcsync.verify;

import io.jdbcsync.connection.Database;
import io.jdbcsync.connection.Retry;
import io.jdbcsync.data.Batch;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Values;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.plan.Job;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.run.Verdict;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.write.Mapping;
import io.jdbcsync.write.TableTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One target against its sources. Each side is read in any order and summed into buckets by key, so no collation
 * matters and memory is fixed. Only the buckets that differ are then looked into.
 */
final class Comparison {
    private static final int BUCKETS = 1 << 14;
    private static final int SAMPLES = 10;

    private final Job job;
    private final Job.Destination destination;
    private final List<TablePlan> tablePlans;
    private final TableName name;

    private @Nullable Repair repair;

    Comparison(Job job, Job.Destination destination, List<TablePlan> tablePlans, TableName name) {
        this.job = job;
        this.destination = destination;
        this.tablePlans = tablePlans;
        this.name = name;
    }

    TableName name() {
        return name;
    }

    /** @param remember whether to keep each difference's hash, for a repair */
    Verdict judge(boolean remember) {
        Sink sink = destination.sink();
        Table shape = destination.shape(tablePlans.get(0));
        Table table = sink.database()
                .ask(Database.Role.LEDGER, session -> Optional.ofNullable(sink.describe(session, name)))
                .orElseThrow(() -> new SyncException(name + " does not exist in "
                        + sink.database().address() + ", so all rows are missing; copy it first"));
        Mapping mapping = new Mapping(sink, shape, table, false);
        mapping.warnings().forEach(sink.dialect()::notice);
        Load load = new TableTarget(sink, shape, table, false).load();
        Fingerprints prints = new Fingerprints(mapping, load.positions(key(shape, load, mapping)));
        Supplier<ChunkPairs> sides = () -> new ChunkPairs(job, destination, tablePlans, table, mapping);
        try (ChunkPairs both = sides.get()) {
            Findings findings = new Findings(remember);
            long[] sums = new long[BUCKETS];
            long[] sizes = new long[BUCKETS];
            long sourceRows = both.provenRows.get() + sum(both, true, prints, sums, sizes);
            long targetRows = both.provenRows.get() + sum(both, false, prints, sums, sizes);
            tally(both, prints, sums, sizes, findings);
            List<Verdict.Sample> samples = samples(both, prints, mapping, key(shape, load, mapping), findings.sampled);
            Verdict verdict = new Verdict(
                    shape.name().name(),
                    name.toString(),
                    sourceRows,
                    targetRows,
                    findings.missing,
                    findings.extra,
                    findings.different,
                    samples,
                    0,
                    findings.missing + findings.extra + findings.different);
            if (remember && verdict.left() > 0) {
                repair = new Repair(job, sink, sides, prints, load, key(shape, load, mapping), findings.all);
            }
            return verdict;
        }
    }

    /** The target's key, or else the source's, so that a changed row shows as one. */
    private static List<String> key(Table shape, Load load, Mapping mapping) {
        List<String> own = mapping.columns().stream()
                .map(Column::name)
                .filter(column ->
                        shape.primaryKey().contains(mapping.source(column).name()))
                .toList();
        return load.key().isEmpty() && own.size() == shape.primaryKey().size() ? own : load.key();
    }

    private static long sum(ChunkPairs both, boolean source, Fingerprints prints, long[] sums, long[] sizes) {
        AtomicLong rows = new AtomicLong();
        both.read(
                source,
                feed -> Retry.run(() -> {
                    long[] own = new long[2 * BUCKETS];
                    feed.open()
                            .drain(batch -> prints.each(batch, (all, row, key, hash) -> {
                                own[bucket(key)] += source ? hash : -hash;
                                own[BUCKETS + bucket(key)]++;
                            }));
                    synchronized (sums) {
                        for (int i = 0; i < BUCKETS; i++) {
                            sums[i] += own[i];
                            sizes[i] += own[BUCKETS + i];
                        }
                    }
                    return rows.addAndGet(
                            Arrays.stream(own, BUCKETS, own.length).sum());
                }));
        return rows.get();
    }

    private static int bucket(long key) {
        return (int) key & (BUCKETS - 1);
    }

    private static void tally(ChunkPairs both, Fingerprints prints, long[] sums, long[] sizes, Findings findings) {
        long suspects = IntStream.range(0, BUCKETS)
                .filter(i -> sums[i] != 0)
                .mapToLong(i -> sizes[i])
                .sum();
        if (suspects == 0) {
            return;
        }
        try (Tally tally = new Tally(suspects)) {
            for (boolean source : new boolean[] {true, false}) {
                both.read(
                        source,
                        feed -> feed.open()
                                .drain(batch -> prints.each(batch, (all, row, key, hash) -> {
                                    if (sums[bucket(key)] != 0) {
                                        tally.add(key, hash, source);
                                    }
                                })));
            }
            tally.report(findings);
        } catch (IOException e) {
            throw new SyncException(Failure.OTHER, "cannot use the folder for temporary files: " + e.getMessage(), e);
        }
    }

    private static final class Findings implements Tally.Listener {
        private final boolean remember;
        private final Map<Long, Verdict.Sort> sampled = new LinkedHashMap<>();
        private final Map<Long, Repair.Gap> all = new HashMap<>();
        private long missing;
        private long extra;
        private long different;

        Findings(boolean remember) {
            this.remember = remember;
        }

        @Override
        public void differs(long key, long lacking, long surplus, long changed, long inTarget) {
            Verdict.Sort sort =
                    lacking > 0 ? Verdict.Sort.MISSING : changed > 0 ? Verdict.Sort.DIFFERENT : Verdict.Sort.EXTRA;
            if (sampled.size() < 3 * SAMPLES && Collections.frequency(sampled.values(), sort) < SAMPLES) {
                sampled.put(key, sort);
            }
            missing += lacking;
            extra += surplus;
            different += changed;
            if (remember) {
                all.put(key, new Repair.Gap(lacking, surplus, changed, inTarget));
            }
        }
    }

    private static List<Verdict.Sample> samples(
            ChunkPairs both, Fingerprints prints, Mapping mapping, List<String> key, Map<Long, Verdict.Sort> wanted) {
        List<Map<Long, Batch>> rows = List.of(new ConcurrentHashMap<>(), new ConcurrentHashMap<>());
        for (int side = 0; side < 2 && !wanted.isEmpty(); side++) {
            Map<Long, Batch> found = rows.get(side);
            both.read(
                    side == 0,
                    feed -> feed.open()
                            .drain(batch -> prints.each(batch, (all, row, hash, whole) -> {
                                if (wanted.containsKey(hash)) {
                                    found.put(hash, batch.slice(row, row + 1));
                                }
                            })));
        }
        List<String> names = Column.names(mapping.columns());
        List<Verdict.Sample> samples = new ArrayList<>();
        wanted.forEach((hash, sort) -> {
            Batch ours = rows.get(0).get(hash);
            Batch theirs = rows.get(1).get(hash);
            Batch either = ours != null ? ours : theirs;
            Map<String, String> identity = new LinkedHashMap<>();
            Map<String, List<String>> columns = new LinkedHashMap<>();
            for (int i = 0; either != null && i < names.size(); i++) {
                if (key.isEmpty() || key.contains(names.get(i))) {
                    identity.put(names.get(i), shown(either, i));
                }
                if (ours != null && theirs != null && !Objects.equals(prints.text(ours, i), prints.text(theirs, i))) {
                    columns.put(names.get(i), List.of(shown(ours, i), shown(theirs, i)));
                }
            }
            samples.add(new Verdict.Sample(sort, identity, columns));
        });
        samples.sort(Comparator.comparing(Verdict.Sample::sort)
                .thenComparing(sample -> sample.key().toString()));
        return samples;
    }

    private static String shown(Batch row, int column) {
        return Values.shown(Kind.TEXT, row.column(column).text(0));
    }

    void removeExtra() {
        if (repair != null) {
            repair.removeExtra();
        }
    }

    void writeMissing() {
        if (repair != null) {
            repair.writeMissing();
        }
    }

    /** What is left is found by comparing again, not by counting. */
    Verdict afterRepair(Verdict found) {
        if (repair == null) {
            return found;
        }
        return new Verdict(
                found.name(),
                found.target(),
                found.sourceRows(),
                found.targetRows(),
                found.missing(),
                found.extra(),
                found.different(),
                found.samples(),
                repair.rows(),
                judge(false).left());
    }
}
