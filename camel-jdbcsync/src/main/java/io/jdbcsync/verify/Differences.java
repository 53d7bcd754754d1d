package io.jdbcsync.verify;

import io.jdbcsync.data.HashGroups;
import io.jdbcsync.run.Verdict;
import java.io.IOException;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the rows under each differing key differ. They lie sorted in a mapped file, so the heap does not grow with them. */
final class Differences implements AutoCloseable {
    private static final int BYTES = 4 * Long.BYTES;
    private static final int PAGE = 1 << 15;
    private static final int SAMPLES = 10;

    private final Map<Long, Verdict.Sort> sampled = new LinkedHashMap<>();
    private final List<LongBuffer> pages = new ArrayList<>();
    private final @Nullable FileChannel file;
    private long size;
    private long missing;
    private long extra;
    private long different;

    /** What is kept of each difference. */
    enum Detail {
        SAMPLES,
        ALL
    }

    /** The counts that are kept for a key, by their place after it. */
    enum Count {
        TO_WRITE(0),
        TO_DELETE(1),
        IN_TARGET(2);

        private final int place;

        Count(int place) {
            this.place = place;
        }
    }

    Differences(Detail detail) {
        try {
            file = detail == Detail.SAMPLES
                    ? null
                    : FileChannel.open(
                            Files.createTempFile("jdbcsync", null),
                            StandardOpenOption.READ,
                            StandardOpenOption.WRITE,
                            StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw HashGroups.failure(e);
        }
    }

    /**
     * Judges one key's rows, the source's being the first side. Keys come in their unsigned order.
     *
     * @param distinct whether the source cannot repeat a key, so that two rows under one have merged
     */
    void judge(Map<HashGroups.Entry, Long> rows, boolean distinct) {
        HashGroups.Entry any = rows.keySet().iterator().next();
        long source = rows.entrySet().stream()
                .filter(row -> row.getKey().first())
                .mapToLong(Map.Entry::getValue)
                .sum();
        long target = rows.values().stream().mapToLong(Long::longValue).sum() - source;
        boolean keyed = any.key() != any.value() && source > 0 && target > 0;
        boolean merged = distinct && source > 1 && any.key() != any.value();
        boolean changed = keyed
                && rows.keySet().stream()
                        .anyMatch(row ->
                                !row.first() && !rows.containsKey(new HashGroups.Entry(row.key(), row.value(), true)));
        // Of a key that the source repeats, the target rightly holds one row.
        long lacking = keyed && !merged ? 0 : Math.max(source - target, 0);
        long surplus = Math.max(target - source, 0);
        if (lacking + surplus > 0 || changed) {
            Verdict.Sort sort = lacking > 0
                    ? Verdict.Sort.MISSING
                    : changed && surplus == 0 ? Verdict.Sort.DIFFERENT : Verdict.Sort.EXTRA;
            if (sampled.size() < 3 * SAMPLES && Collections.frequency(sampled.values(), sort) < SAMPLES) {
                sampled.put(any.key(), sort);
            }
            missing += lacking;
            extra += surplus;
            different += changed
                            && (surplus == 0
                                    || rows.keySet().stream()
                                            .noneMatch(row -> !row.first()
                                                    && rows.containsKey(
                                                            new HashGroups.Entry(row.key(), row.value(), true))))
                    ? 1
                    : 0;
            keep(
                    any.key(),
                    merged ? 0 : changed || (lacking > 0 && any.key() != any.value()) ? 1 : lacking,
                    surplus,
                    target);
        }
    }

    private void keep(long... entry) {
        try {
            if (file != null) {
                if (size % PAGE == 0) {
                    pages.add(file.map(FileChannel.MapMode.READ_WRITE, size * BYTES, (long) PAGE * BYTES)
                            .asLongBuffer());
                }
                pages.get(pages.size() - 1).put(entry);
                size++;
            }
        } catch (IOException e) {
            throw HashGroups.failure(e);
        }
    }

    /** The key's position; negative if its rows are equal. */
    long find(long key) {
        for (long low = 0, high = size - 1; low <= high; ) {
            long middle = (low + high) >>> 1;
            int order = Long.compareUnsigned(page(middle).get(offset(middle)), key);
            if (order == 0) {
                return middle;
            }
            low = order < 0 ? middle + 1 : low;
            high = order < 0 ? high : middle - 1;
        }
        return -1;
    }

    private LongBuffer page(long position) {
        return pages.get((int) (position / PAGE));
    }

    private static int offset(long position) {
        return (int) (position % PAGE) * (BYTES / Long.BYTES);
    }

    /** Takes so many off a count, as far as it goes, and answers what it was. */
    synchronized long take(long position, Count count, long most) {
        int at = offset(position) + 1 + count.place;
        long before = page(position).get(at);
        page(position).put(at, before - Math.min(before, most));
        return before;
    }

    Map<Long, Verdict.Sort> sampled() {
        return sampled;
    }

    long missing() {
        return missing;
    }

    long extra() {
        return extra;
    }

    long different() {
        return different;
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw HashGroups.failure(e);
        }
    }
}
