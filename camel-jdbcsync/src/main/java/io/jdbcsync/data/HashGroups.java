package io.jdbcsync.data;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Gathers entries by a 64-bit key, in temporary files that are each small enough to sort in memory. */
public final class HashGroups implements AutoCloseable {
    private static final int ENTRIES_PER_FILE = 200_000;
    private static final int FAN_OUT_BITS = 6;
    private static final int ENTRY_BYTES = 17;

    private final int shift;
    private final Map<Integer, Part> parts = new ConcurrentHashMap<>();

    /** A row's two hashes, and the side that it is from. */
    public record Entry(long key, long value, boolean first) {}

    private record Part(Path file, DataOutputStream out) {}

    public HashGroups() {
        this(Long.SIZE - FAN_OUT_BITS);
    }

    private HashGroups(int shift) {
        this.shift = shift;
    }

    public void add(long key, long value, boolean first) {
        DataOutputStream out = parts.computeIfAbsent(
                        (int) (key >>> shift) & ((1 << FAN_OUT_BITS) - 1), unknown -> part())
                .out();
        synchronized (out) {
            try {
                out.writeLong(key);
                out.writeLong(value);
                out.writeBoolean(first);
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }

    private static Part part() {
        try {
            Path file = Files.createTempFile("jdbcsync", null);
            return new Part(file, new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file))));
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Hands over each key's distinct entries with how often each came, in the keys' unsigned order. */
    public void forEach(Consumer<Map<Entry, Long>> group) {
        for (Part part : new TreeMap<>(parts).values()) {
            try {
                part.out().close();
                if (Files.size(part.file()) / ENTRY_BYTES > ENTRIES_PER_FILE && shift > Long.SIZE - 4 * FAN_OUT_BITS) {
                    try (HashGroups finer = new HashGroups(shift - FAN_OUT_BITS)) {
                        read(part.file(), entry -> finer.add(entry.key(), entry.value(), entry.first()));
                        finer.forEach(group);
                    }
                } else {
                    Map<Entry, Long> counts = new HashMap<>();
                    read(part.file(), entry -> counts.merge(entry, 1L, Long::sum));
                    group(counts, group);
                }
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }

    private static void group(Map<Entry, Long> counts, Consumer<Map<Entry, Long>> group) {
        List<Map.Entry<Entry, Long>> sorted = new ArrayList<>(counts.entrySet());
        sorted.sort((a, b) -> Long.compareUnsigned(a.getKey().key(), b.getKey().key()));
        Map<Entry, Long> same = new HashMap<>();
        for (int i = 0; i < sorted.size(); i++) {
            same.put(sorted.get(i).getKey(), sorted.get(i).getValue());
            if (i + 1 == sorted.size()
                    || sorted.get(i + 1).getKey().key()
                            != sorted.get(i).getKey().key()) {
                group.accept(same);
                same = new HashMap<>();
            }
        }
    }

    private static void read(Path file, Consumer<Entry> each) throws IOException {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            for (long left = Files.size(file) / ENTRY_BYTES; left > 0; left--) {
                each.accept(new Entry(in.readLong(), in.readLong(), in.readBoolean()));
            }
        }
    }

    public static SyncException failure(IOException e) {
        return new SyncException(Failure.OTHER, "cannot use the folder for temporary files: " + e.getMessage(), e);
    }

    @Override
    public void close() {
        for (Part part : parts.values()) {
            try {
                part.out().close();
                Files.delete(part.file());
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }
}
