package io.jdbcsync.verify;

import static java.util.stream.Collectors.joining;

import io.jdbcsync.connection.Retry;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.Rows;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.options.Options;
import io.jdbcsync.options.SourceOptions;
import io.jdbcsync.plan.Job;
import io.jdbcsync.read.DatabaseSource;
import io.jdbcsync.read.DatabaseTablePlan;
import io.jdbcsync.read.Source;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.read.Throttle;
import io.jdbcsync.transform.Transform;
import io.jdbcsync.write.Mapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The chunks of a source and of its target, both as rows in the target's types. */
final class ChunkPairs implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChunkPairs.class);

    final List<Feed> source = new ArrayList<>();
    final List<Feed> target = new ArrayList<>();
    final AtomicLong provenRows = new AtomicLong();

    private final Job job;
    private final Source.Reading reading;
    private boolean wider;

    ChunkPairs(Job job, Job.Destination destination, List<TablePlan> tablePlans, Table table, Mapping mapping) {
        this.job = job;
        reading = openTarget(destination, tablePlans, table, mapping);
        try {
            pair(destination, tablePlans, table, mapping);
        } catch (RuntimeException e) {
            reading.close();
            throw e;
        }
    }

    private void pair(Job.Destination destination, List<TablePlan> tablePlans, Table table, Mapping mapping) {
        DatabaseTablePlan mirror = (DatabaseTablePlan) reading.tablePlans().get(0);
        DatabaseTablePlan alike = tablePlans.size() == 1
                        && destination.transforms().isEmpty()
                        && mapping.isPlain()
                        && tablePlans.get(0) instanceof DatabaseTablePlan one
                ? mirror.cutLike(one)
                : null;
        Dialect dialect = destination.sink().dialect();
        if (alike != null && dialect.checksum(mapping.columns(), "") != null) {
            DatabaseTablePlan original = (DatabaseTablePlan) tablePlans.get(0);
            List<Integer> unequal = new CopyOnWriteArrayList<>();
            inParallel(IntStream.range(0, alike.chunks()).boxed().toList(), chunk -> {
                List<String> ours = Retry.run(() -> original.checksum(chunk));
                if (!ours.isEmpty() && ours.equals(Retry.run(() -> alike.checksum(chunk)))) {
                    provenRows.addAndGet(Long.parseLong(ours.get(0)));
                } else {
                    unequal.add(chunk);
                }
            });
            unequal.forEach(chunk -> {
                source.add(converted(original.feed(chunk), mapping));
                target.add(alike.feed(chunk));
            });
            return;
        }
        for (TablePlan tablePlan : tablePlans) {
            Table shape = destination.shape(tablePlan);
            Mapping own = new Mapping(destination.sink(), shape, table, false);
            if (!Set.copyOf(own.columns()).equals(Set.copyOf(mapping.columns()))) {
                throw new SyncException("the sources of " + table.name()
                        + " have different columns, so they cannot be compared together");
            }
            int[] order =
                    mapping.columns().stream().mapToInt(own.columns()::indexOf).toArray();
            for (int chunk = 0; chunk < tablePlan.chunks(); chunk++) {
                Feed rows = Transform.applyAll(
                                destination.transforms(), new Rows(tablePlan.table(), tablePlan.feed(chunk), null))
                        .feed();
                source.add(converted(rows, own).map(() -> batch -> batch.pick(order), false));
            }
        }
        IntStream.range(0, mirror.chunks()).mapToObj(mirror::feed).forEach(target::add);
    }

    /** Whether the target was read beyond the source's filter, so that its extra rows may be another job's. */
    boolean isWider() {
        return wider;
    }

    private Source.Reading openTarget(
            Job.Destination destination, List<TablePlan> tablePlans, Table table, Mapping mapping) {
        SourceOptions ours = job.options();
        Options options = Options.of(null);
        TableName name = table.name();
        options.connection()
                .setTable(Stream.of(name.database(), name.schema(), name.name())
                        .filter(part -> !part.isEmpty())
                        .map(Names::quote)
                        .collect(joining(".")));
        options.source()
                .setColumns(mapping.columns().stream()
                        .map(column -> Names.quote(column.name()))
                        .collect(joining(",")));
        options.source().setParallelism(ours.getParallelism());
        List<TablePlan.Bounds> bounds =
                tablePlans.stream().map(TablePlan::bounds).distinct().toList();
        wider = !bounds.equals(List.of(TablePlan.Bounds.NONE)) || ours.getWhereCondition() != null;
        if (wider && bounds.size() == 1 && destination.transforms().isEmpty()) {
            Options narrow = new Options(options.connection(), new SourceOptions(), options.sink());
            narrow.source().setColumns(options.source().getColumns());
            narrow.source().setWhereCondition(ours.getWhereCondition());
            narrow.source().setPartitionColumn(bounds.get(0).column());
            narrow.source().setPartitionLowerBound(bounds.get(0).lower());
            narrow.source().setPartitionUpperBound(bounds.get(0).upper());
            try {
                Source.Reading filtered =
                        new DatabaseSource(destination.sink().database(), narrow, job.transactions()).plan(Map.of());
                wider = false;
                return filtered;
            } catch (SyncException e) {
                LOG.warn(
                        "all of {} is compared, since the source's filter does not apply to it: {}",
                        name,
                        e.getMessage());
            }
        }
        return new DatabaseSource(destination.sink().database(), options, job.transactions()).plan(Map.of());
    }

    /** A value that the target cannot hold stays as it is, and so shows as a difference. */
    private static Feed converted(Feed rows, Mapping mapping) {
        return rows.map(() -> mapping::applyLeniently, false);
    }

    void read(boolean fromSource, Consumer<Feed> chunk) {
        Long rate = job.options().getMaxRowsPerSecond();
        Throttle throttle = fromSource && rate != null ? new Throttle(rate) : null;
        inParallel(
                fromSource ? source : target, feed -> chunk.accept(throttle == null ? feed : feed.watched(throttle)));
    }

    private <T> void inParallel(List<T> items, Consumer<T> work) {
        ExecutorService threads = Executors.newFixedThreadPool(job.options().threads());
        try {
            CompletableFuture<?>[] all = items.stream()
                    .map(item -> CompletableFuture.runAsync(() -> work.accept(item), threads))
                    .toArray(CompletableFuture[]::new);
            for (CompletableFuture<?> one : all) {
                one.join();
            }
        } catch (CompletionException e) {
            throw SyncException.of(e);
        } finally {
            threads.shutdownNow();
        }
    }

    @Override
    public void close() {
        reading.close();
    }
}
