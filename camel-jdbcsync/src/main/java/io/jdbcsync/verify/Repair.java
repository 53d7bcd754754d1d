package io.jdbcsync.verify;

import static java.util.stream.Collectors.joining;

import io.jdbcsync.connection.Database;
import io.jdbcsync.connection.Transactions;
import io.jdbcsync.data.Batch;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.ObjectVector;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.dialect.Binding;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.plan.Job;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.write.Mapping;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Deletes a target's extra rows, and writes its missing and different ones. Nothing else is touched. */
final class Repair {
    private final Job job;
    private final Sink sink;
    // Opened for each step, since open sides hold a connection and a job may repair hundreds of tables.
    private final Supplier<ChunkPairs> opener;
    private final Fingerprints prints;
    private final Load load;
    private final Map<Long, Gap> gaps;
    private final Set<Long> removed = ConcurrentHashMap.newKeySet();
    private final Map<Long, AtomicLong> written = new ConcurrentHashMap<>();
    private final AtomicLong rows = new AtomicLong();

    /** How the rows under one key differ. */
    record Gap(long missing, long extra, long different, long inTarget) {}

    Repair(
            Job job,
            Sink sink,
            Supplier<ChunkPairs> opener,
            Fingerprints prints,
            Load load,
            List<String> key,
            Map<Long, Gap> gaps) {
        this.job = job;
        this.sink = sink;
        this.opener = opener;
        this.prints = prints;
        this.gaps = gaps;
        this.load = new Load(load.table(), load.columns(), key, load.caseKeys(), 0, Set.of(Load.Trait.FEW));
    }

    long rows() {
        return rows.get();
    }

    void removeExtra() {
        if (gaps.values().stream().anyMatch(gap -> gap.extra() > 0)) {
            try (ChunkPairs sides = opener.get()) {
                removeExtra(sides);
            }
        }
    }

    private void removeExtra(ChunkPairs sides) {
        if (sides.isWider()) {
            sink.dialect()
                    .notice("the extra rows of " + load.table().name()
                            + " stay, since they may lie outside the source's filter");
            return;
        }
        sides.read(
                false,
                feed -> feed.open().drain(batch -> {
                    BitSet byKey = new BitSet();
                    prints.each(batch, (all, row, key, hash) -> {
                        Gap gap = gaps.get(key);
                        if (gap != null && gap.extra() > 0 && removed.add(key)) {
                            if (key != hash && gap.inTarget() == 1 && load.isIndexed()) {
                                byKey.set(row);
                            } else {
                                removeCopies(batch.slice(row, row + 1), gap, key != hash);
                            }
                        }
                    });
                    Batch extra = batch.filter(byKey::get);
                    commit(extra.size(), session -> sink.dialect().writer().delete(session, load, extra));
                }));
    }

    /** SQL cannot tell equal rows apart, so all go and the rightful number comes back. */
    private void removeCopies(Batch row, Gap gap, boolean keyed) {
        int[] compared = keyed
                ? load.positions(load.key())
                : IntStream.range(0, load.columns().size())
                        .filter(i -> row.column(i).isNull(0)
                                || load.columns().get(i).type().isOrdered())
                        .toArray();
        Dialect dialect = sink.dialect();
        Binding binding = new Binding(dialect, load.columns());
        String where = Arrays.stream(compared)
                .mapToObj(i -> {
                    String name = dialect.quote(load.names().get(i));
                    return row.column(i).isNull(0) ? dialect.isNull(name) : name + " = " + binding.placeholder(i);
                })
                .collect(joining(" AND "));
        int kept = (int) (gap.inTarget() - gap.extra());
        try {
            commit(gap.extra(), session -> {
                try (PreparedStatement delete = session.prepare("DELETE FROM "
                        + dialect.quote(load.table().name()) + (where.isEmpty() ? "" : " WHERE " + where))) {
                    binding.bind(
                            delete,
                            0,
                            row,
                            0,
                            Arrays.stream(compared)
                                    .filter(i -> !row.column(i).isNull(0))
                                    .toArray());
                    if (delete.executeUpdate() != gap.inTarget()) {
                        throw new SyncException(Failure.DATA, "the database cannot tell it from other rows", null);
                    }
                }
                dialect.writer().write(session, load.inserting(), Feed.of(List.of(row.take(new int[kept]))));
            });
        } catch (SyncException e) {
            if (e.failure() != Failure.DATA) {
                throw e;
            }
            dialect.notice("an extra row of " + load.table().name() + " stays: " + e.getMessage());
        }
    }

    void writeMissing() {
        if (gaps.values().stream().anyMatch(gap -> gap.missing() + gap.different() > 0)) {
            try (ChunkPairs sides = opener.get()) {
                writeMissing(sides);
            }
        }
    }

    private void writeMissing(ChunkPairs sides) {
        sides.read(
                true,
                feed -> feed.open().drain(batch -> {
                    BitSet keyed = new BitSet();
                    BitSet keyless = new BitSet();
                    prints.each(batch, (all, row, key, hash) -> {
                        Gap gap = gaps.get(key);
                        if (gap == null || gap.missing() + gap.different() == 0 || !fits(batch, row)) {
                            return;
                        } else if (key != hash) {
                            keyed.set(row);
                        } else if (written.computeIfAbsent(key, first -> new AtomicLong())
                                        .incrementAndGet()
                                <= gap.missing()) {
                            keyless.set(row);
                        }
                    });
                    write(load, batch.filter(keyed::get));
                    write(load.inserting(), batch.filter(keyless::get));
                }));
    }

    private boolean fits(Batch batch, int row) {
        boolean fits = batch.columns().stream()
                .noneMatch(column -> column instanceof ObjectVector
                        && column.get(row) instanceof String text
                        && text.endsWith(Mapping.UNFIT));
        if (!fits) {
            sink.dialect()
                    .notice("a row is not repaired, since " + load.table().name() + " cannot hold one of its values");
        }
        return fits;
    }

    private void write(Load how, Batch batch) {
        commit(batch.size(), session -> sink.dialect().writer().write(session, how, Feed.of(List.of(batch))));
    }

    /** One at a time and with no retry: a repair has no receipts, and is simply run again. */
    private synchronized void commit(long count, Database.Action work) {
        if (count > 0) {
            job.transactions().run(Transactions.Span.ONE_DATABASE, 0, () -> {
                try {
                    work.run(job.transactions().join(sink.database()));
                    return true;
                } catch (SQLException e) {
                    throw sink.database()
                            .failure(e)
                            .at("repairing " + load.table().name());
                }
            });
            rows.addAndGet(count);
        }
    }
}
