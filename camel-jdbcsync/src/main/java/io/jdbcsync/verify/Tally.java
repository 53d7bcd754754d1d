package io.jdbcsync.verify;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Pairs the hashes of two sides' rows. They wait in temporary files, each small enough to sort in memory. */
final class Tally implements AutoCloseable {
    private static final int ROWS_PER_FILE = 400_000;
    private static final int RECORD_BYTES = 17;

    private final List<Path> files = new ArrayList<>();
    private final List<DataOutputStream> writers = new ArrayList<>();

    /** Hears of each key whose rows differ. */
    interface Listener {
        /** @param inTarget how many rows the target has under the key */
        void differs(long key, long missing, long extra, long different, long inTarget);
    }

    private record Entry(long key, long all, boolean source) {}

    Tally(long rows) throws IOException {
        for (long i = 0; i <= Math.min(rows / ROWS_PER_FILE, 900); i++) {
            Path file = Files.createTempFile("jdbcsync-verify", null);
            files.add(file);
            writers.add(new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file))));
        }
    }

    void add(long key, long all, boolean source) {
        DataOutputStream out = writers.get(Math.floorMod(key >> 20, writers.size()));
        synchronized (out) {
            try {
                out.writeLong(key);
                out.writeLong(all);
                out.writeBoolean(source);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    void report(Listener listener) throws IOException {
        for (int i = 0; i < files.size(); i++) {
            writers.get(i).close();
            List<Entry> entries = new ArrayList<>();
            try (DataInputStream in =
                    new DataInputStream(new BufferedInputStream(Files.newInputStream(files.get(i))))) {
                for (long left = Files.size(files.get(i)) / RECORD_BYTES; left > 0; left--) {
                    entries.add(new Entry(in.readLong(), in.readLong(), in.readBoolean()));
                }
            }
            entries.sort(Comparator.comparingLong(Entry::key));
            for (int from = 0, to = 1; from < entries.size(); to++) {
                if (to == entries.size()
                        || entries.get(to).key() != entries.get(from).key()) {
                    judge(entries.subList(from, to), listener);
                    from = to;
                }
            }
        }
    }

    private static void judge(List<Entry> rows, Listener listener) {
        Entry first = rows.get(0);
        long source = rows.stream().filter(Entry::source).count();
        long target = rows.size() - source;
        if (first.key() == first.all() || source == 0 || target == 0) {
            if (source != target) {
                listener.differs(first.key(), Math.max(source - target, 0), Math.max(target - source, 0), 0, target);
            }
            return;
        }
        // Of a key that the source repeats, the target rightly holds one row.
        Set<Long> wanted = rows.stream().filter(Entry::source).map(Entry::all).collect(Collectors.toSet());
        boolean same = rows.stream().anyMatch(row -> !row.source() && wanted.contains(row.all()));
        if (!same || target > source) {
            listener.differs(first.key(), 0, Math.max(target - source, 0), same ? 0 : 1, target);
        }
    }

    @Override
    public void close() throws IOException {
        for (int i = 0; i < files.size(); i++) {
            writers.get(i).close();
            Files.delete(files.get(i));
        }
    }
}
