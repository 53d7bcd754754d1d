package io.jdbcsync.verify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.jdbcsync.connection.Retry;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Index;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.Rows;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.options.Options;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Job;
import io.jdbcsync.read.Checksum;
import io.jdbcsync.read.DatabaseSource;
import io.jdbcsync.read.DatabaseTablePlan;
import io.jdbcsync.read.Source;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.read.Throttle;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.transform.Transform;
import io.jdbcsync.write.Mapping;
import io.jdbcsync.write.TableTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The chunks of a target and of its sources, both as rows in the target's types. */
final class ChunkPairs implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChunkPairs.class);

    private final Map<Side, List<Feed>> chunks = Map.of(Side.SOURCE, new ArrayList<>(), Side.TARGET, new ArrayList<>());
    private final Job job;
    private final List<Flow> flows;
    private final Sink sink;
    private final Source.Reading reading;
    private long provenRows;
    private boolean filtered;

    enum Side {
        SOURCE,
        TARGET
    }

    /** @param targets one for each flow */
    ChunkPairs(Job job, List<Flow> flows, List<TableTarget> targets) {
        this.job = job;
        this.flows = flows;
        sink = flows.get(0).sink();
        reading = openTarget(targets.get(0).load());
        try {
            pair(targets);
        } catch (RuntimeException e) {
            reading.close();
            throw e;
        }
    }

    private void pair(List<TableTarget> targets) {
        Mapping mapping = targets.get(0).mapping();
        TablePlan cut = reading.tablePlans().get(0);
        // A follower goes on after any outage, so its reads must not rest on one snapshot.
        DatabaseTablePlan mirror = (DatabaseTablePlan)
                requireNonNull(job.is(Job.Trait.FOLLOWS) && !cut.moment().isEmpty() ? cut.uncut() : cut);
        if (flows.size() == 1
                && flows.get(0).destination().transforms().isEmpty()
                && mapping.isPlain()
                && flows.get(0).source() instanceof DatabaseTablePlan original
                && original.hashesLike(mirror)) {
            DatabaseTablePlan alike = mirror.cutLike(original);
            if (alike != null) {
                pairUnequal(original, alike, mapping);
                return;
            } else if (isProvenWhole(original, mirror)) {
                return;
            }
        }
        for (int i = 0; i < flows.size(); i++) {
            Flow flow = flows.get(i);
            Mapping own = targets.get(i).mapping();
            if (!Set.copyOf(own.columns()).equals(Set.copyOf(mapping.columns()))) {
                throw new SyncException("the sources of " + flow.target()
                        + " have different columns, so they cannot be compared together");
            }
            int[] order =
                    mapping.columns().stream().mapToInt(own.columns()::indexOf).toArray();
            Respelling respelling = new Respelling(sink, own);
            for (int chunk = 0; chunk < flow.source().chunks(); chunk++) {
                Feed rows = Transform.applyAll(
                                flow.destination().transforms(),
                                new Rows(flow.source().table(), flow.source().feed(chunk), null))
                        .feed();
                // A value that the target cannot hold stays as it is, and so shows as a difference.
                add(
                        Side.SOURCE,
                        rows.map(
                                () -> batch -> respelling
                                        .apply(own.applyLeniently(batch))
                                        .pick(order),
                                false));
            }
        }
        // Where all columns are generated, none is compared, though some must be read.
        int[] compared = IntStream.range(0, mapping.columns().size()).toArray();
        IntStream.range(0, mirror.chunks())
                .forEach(chunk -> add(Side.TARGET, mirror.feed(chunk).map(() -> batch -> batch.pick(compared), false)));
    }

    /** Two servers of one family hash each chunk, and only those that differ are read. */
    private void pairUnequal(DatabaseTablePlan original, DatabaseTablePlan alike, Mapping mapping) {
        Map<Side, Checksum[]> sums = checksums(original, alike);
        for (int chunk = 0; chunk < alike.chunks(); chunk++) {
            if (!proves(requireNonNull(sums.get(Side.SOURCE))[chunk], requireNonNull(sums.get(Side.TARGET))[chunk])) {
                add(Side.SOURCE, original.feed(chunk).map(() -> mapping::applyLeniently, false));
                add(Side.TARGET, alike.feed(chunk));
            }
        }
    }

    /** Where each side has cuts of its own, the sums over all their chunks must still agree. */
    private boolean isProvenWhole(DatabaseTablePlan original, DatabaseTablePlan mirror) {
        Map<Side, Checksum[]> sums = checksums(original, mirror);
        return proves(
                Checksum.total(requireNonNull(sums.get(Side.SOURCE))),
                Checksum.total(requireNonNull(sums.get(Side.TARGET))));
    }

    private boolean proves(Checksum ours, Checksum theirs) {
        // A server that lacks the hash function sums nothing.
        boolean proven = ours.equals(theirs) && (ours.rows() == 0 || ours.sum().signum() != 0);
        provenRows += proven ? ours.rows() : 0;
        return proven;
    }

    private Map<Side, Checksum[]> checksums(DatabaseTablePlan source, DatabaseTablePlan target) {
        Map<Side, Checksum[]> sums =
                Map.of(Side.SOURCE, new Checksum[source.chunks()], Side.TARGET, new Checksum[target.chunks()]);
        onBothSides(
                side -> requireNonNull(sums.get(side)).length,
                (side, chunk) -> requireNonNull(sums.get(side))[chunk] =
                        Retry.run(() -> (side == Side.SOURCE ? source : target).checksum(chunk)));
        return sums;
    }

    /** Both servers work at once, each on as many chunks as the job has threads, until the first failure. */
    private void onBothSides(ToIntFunction<Side> count, ObjIntConsumer<Side> work) {
        AtomicBoolean failed = new AtomicBoolean();
        int threads = job.parallelism();
        job.threads().forEach(List.of(Side.values()), 2, side -> {
            try {
                job.threads()
                        .forEach(
                                IntStream.range(0, count.applyAsInt(side))
                                        .boxed()
                                        .toList(),
                                threads,
                                chunk -> {
                                    if (!failed.get()) {
                                        work.accept(side, chunk);
                                    }
                                });
            } catch (RuntimeException e) {
                failed.set(true);
                throw e;
            }
        });
    }

    private void add(Side side, Feed chunk) {
        requireNonNull(chunks.get(side)).add(chunk);
    }

    /** The rows of each side that the servers have shown to be equal. */
    long provenRows() {
        return provenRows;
    }

    /** Whether the target is read through the source's own condition and bounds. */
    boolean isFiltered() {
        return filtered;
    }

    /** Whether the source has a condition or bounds that the target is read without. */
    boolean isWider() {
        return !filtered
                && flows.stream()
                        .anyMatch(flow -> flow.source().where() != null
                                || !flow.source().bounds().equals(TablePlan.Bounds.NONE));
    }

    private Source.Reading openTarget(Load load) {
        List<TablePlan.Bounds> bounds =
                flows.stream().map(flow -> flow.source().bounds()).distinct().toList();
        if (isWider()
                && bounds.size() == 1
                && !filtersByZeroDates(flows.get(0).source())
                && flows.stream()
                        .allMatch(flow -> flow.destination().transforms().isEmpty()
                                && Objects.equals(
                                        flow.source().where(),
                                        flows.get(0).source().where()))) {
            Options narrow = options(load);
            narrow.source().setWhereCondition(flows.get(0).source().where());
            narrow.source().setPartitionColumn(bounds.get(0).column());
            narrow.source().setPartitionLowerBound(bounds.get(0).lower());
            narrow.source().setPartitionUpperBound(bounds.get(0).upper());
            try {
                Source.Reading opened =
                        new DatabaseSource(sink.database(), narrow, job.transactions()).plan(load.table());
                filtered = true;
                return opened;
            } catch (SyncException e) {
                LOG.warn(
                        "all of {} is compared, since the source's filter does not apply to it: {}",
                        load.table().name(),
                        e.getMessage());
            }
        }
        return new DatabaseSource(sink.database(), options(load), job.transactions()).plan(load.table());
    }

    /** The source's filter has seen zero dates where the target has NULL, so there it would pick other rows. */
    private static boolean filtersByZeroDates(TablePlan source) {
        TablePlan.Bounds bounds = source.bounds();
        String filter = (requireNonNullElse(source.where(), "") + " "
                        + (bounds.equals(TablePlan.Bounds.NONE)
                                ? ""
                                : requireNonNullElse(
                                        bounds.column(),
                                        source.table().keys().stream()
                                                .map(Index::columns)
                                                .toList()
                                                .toString())))
                .toLowerCase(Locale.ROOT);
        return source.table().columns().stream()
                .anyMatch(column -> column.type().is(Type.Trait.ZERO_AS_NULL)
                        && Pattern.compile(
                                        "(?<!\\w)" + Pattern.quote(column.name().toLowerCase(Locale.ROOT)) + "(?!\\w)")
                                .matcher(filter)
                                .find());
    }

    private Options options(Load load) {
        Options options = Options.of(null);
        options.connection().setTable(Names.quote(load.table().name().name()));
        options.source()
                .setColumns((load.columns().isEmpty() ? load.table().columnNames() : load.names())
                        .stream().map(Names::quote).collect(joining(",")));
        options.source().setParallelism(job.options().getParallelism());
        return options;
    }

    void read(Side side, Consumer<Feed> chunk) {
        Throttle throttle = new Throttle(job.options(), 1);
        job.threads()
                .forEach(
                        requireNonNull(chunks.get(side)),
                        job.parallelism(),
                        feed -> chunk.accept(side == Side.SOURCE ? throttle.limit(feed) : feed));
    }

    @Override
    public void close() {
        reading.close();
    }
}
