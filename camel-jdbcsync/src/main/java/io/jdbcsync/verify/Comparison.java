package io.jdbcsync.verify;

import io.jdbcsync.connection.Retry;
import io.jdbcsync.data.Batch;
import io.jdbcsync.data.HashGroups;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Values;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Job;
import io.jdbcsync.run.Verdict;
import io.jdbcsync.write.Fingerprints;
import io.jdbcsync.write.Mapping;
import io.jdbcsync.write.TableTarget;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One target against its sources. Each side is read in any order and summed into buckets by key, so no collation
 * matters and memory is fixed. Only the buckets that differ are then looked into.
 */
final class Comparison {
    private static final int BUCKETS = 1 << 14;

    private final Job job;
    private final List<Flow> flows;
    private final List<TableTarget> targets;
    private final Load load;
    private final Fingerprints prints;

    /** A sampled row's values, as they are shown and as they are compared. */
    private record Shown(List<String> texts, List<Integer> hashes) {}

    /** @param targets one for each flow */
    Comparison(Job job, List<Flow> flows, List<TableTarget> targets) {
        this.job = job;
        this.flows = flows;
        this.targets = targets;
        Load own = targets.get(0).load();
        Mapping mapping = targets.get(0).mapping();
        List<String> sourceKey = flows.get(0).shape().primaryKey();
        // The target's key, or else the source's, so that a changed row shows as one.
        List<String> carried = own.names().stream()
                .filter(name -> sourceKey.contains(mapping.source(name).name()))
                .toList();
        List<String> key =
                own.key().isEmpty() && carried.size() == sourceKey.size() && flows.size() == 1 ? carried : own.key();
        load = new Load(own.table(), own.columns(), key, own.caseKeys(), own.batchSize(), own.traits());
        prints = new Fingerprints(mapping, load.positions(key));
    }

    /** The target, with the key by which rows meet. */
    Load load() {
        return load;
    }

    /** @param repair takes the rows that differ, if anyone wants them */
    Verdict judge(@Nullable TableRepair repair) {
        try (ChunkPairs both = new ChunkPairs(job, flows, targets);
                Differences differences =
                        new Differences(repair == null ? Differences.Detail.SAMPLES : Differences.Detail.ALL)) {
            long[] sums = new long[BUCKETS];
            long sourceRows = both.provenRows() + sum(both, ChunkPairs.Side.SOURCE, sums);
            long targetRows = both.provenRows() + sum(both, ChunkPairs.Side.TARGET, sums);
            if (Arrays.stream(sums).anyMatch(sum -> sum != 0)) {
                try (HashGroups groups = new HashGroups()) {
                    for (ChunkPairs.Side side : ChunkPairs.Side.values()) {
                        both.read(
                                side,
                                feed -> feed.open()
                                        .drain(batch -> prints.each(batch, (all, row, key, hash) -> {
                                            if (sums[bucket(key)] != 0) {
                                                groups.add(key, hash, side == ChunkPairs.Side.SOURCE);
                                            }
                                        })));
                    }
                    groups.forEach(rows -> differences.judge(rows, flows.size() == 1 && load.is(Load.Trait.DISTINCT)));
                }
            }
            long found = differences.missing() + differences.extra() + differences.different();
            return new Verdict(
                    flows.get(0).shape().name().name(),
                    load.table().name().toString(),
                    sourceRows,
                    targetRows,
                    differences.missing(),
                    differences.extra(),
                    differences.different(),
                    found == 0 ? List.of() : collect(both, differences, repair),
                    0,
                    found);
        }
    }

    private long sum(ChunkPairs both, ChunkPairs.Side side, long[] sums) {
        AtomicLong rows = new AtomicLong();
        both.read(
                side,
                feed -> Retry.run(() -> {
                    long[] own = new long[BUCKETS + 1];
                    feed.open()
                            .drain(batch -> prints.each(batch, (all, row, key, hash) -> {
                                own[bucket(key)] += side == ChunkPairs.Side.SOURCE ? hash : -hash;
                                own[BUCKETS]++;
                            }));
                    synchronized (sums) {
                        Arrays.setAll(sums, i -> sums[i] + own[i]);
                    }
                    return rows.addAndGet(own[BUCKETS]);
                }));
        return rows.get();
    }

    private static int bucket(long key) {
        return (int) key & (BUCKETS - 1);
    }

    /** Reads both sides once more, for the rows behind the hashes. */
    private List<Verdict.Sample> collect(ChunkPairs both, Differences differences, @Nullable TableRepair repair) {
        Map<List<Object>, Shown> shown = new ConcurrentHashMap<>();
        for (ChunkPairs.Side side : ChunkPairs.Side.values()) {
            both.read(
                    side,
                    feed -> feed.open().drain(batch -> {
                        long[] keys = new long[batch.size()];
                        BitSet keyless = new BitSet();
                        prints.each(batch, (all, row, key, hash) -> {
                            keys[row] = key;
                            keyless.set(row, key == hash);
                            if (differences.sampled().containsKey(key)) {
                                shown.put(List.of(side, key), shown(batch.slice(row, row + 1)));
                            }
                        });
                        if (repair != null) {
                            repair.take(both, side, batch, keys, keyless, differences);
                        }
                    }));
        }
        return differences.sampled().entrySet().stream()
                .map(sample -> sample(
                        sample.getValue(),
                        shown.get(List.of(ChunkPairs.Side.SOURCE, sample.getKey())),
                        shown.get(List.of(ChunkPairs.Side.TARGET, sample.getKey()))))
                .sorted(Comparator.comparing(Verdict.Sample::sort)
                        .thenComparing(sample -> sample.key().toString()))
                .toList();
    }

    private Shown shown(Batch row) {
        return new Shown(
                row.columns().stream()
                        .map(column -> Values.shown(Kind.TEXT, column.text(0)))
                        .toList(),
                IntStream.range(0, row.columns().size())
                        .mapToObj(i -> Optional.ofNullable(prints.text(row, i))
                                .map(String::hashCode)
                                .orElse(-1))
                        .toList());
    }

    private Verdict.Sample sample(Verdict.Sort sort, @Nullable Shown ours, @Nullable Shown theirs) {
        Shown either = ours != null ? ours : theirs;
        Map<String, String> identity = new LinkedHashMap<>();
        Map<String, List<String>> columns = new LinkedHashMap<>();
        for (int i = 0; either != null && i < load.columns().size(); i++) {
            String name = load.columns().get(i).name();
            if (load.key().isEmpty() || load.key().contains(name)) {
                identity.put(name, either.texts().get(i));
            }
            if (ours != null
                    && theirs != null
                    && !ours.hashes().get(i).equals(theirs.hashes().get(i))) {
                columns.put(name, List.of(ours.texts().get(i), theirs.texts().get(i)));
            }
        }
        return new Verdict.Sample(sort, identity, columns);
    }
}
