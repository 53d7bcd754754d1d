package io.jdbcsync.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.LeftBehind;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.ledger.RunEntry;
import io.jdbcsync.options.SinkOptions;
import io.jdbcsync.read.Source;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.schema.References;
import io.jdbcsync.schema.Sink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one run of a job does to both sides. It holds the source open. */
public final class Plan implements AutoCloseable {
    private final Job job;
    private final RunEntry run;
    private final Source.Reading reading;
    private final Targets targets;
    private final List<Flow> flows = new ArrayList<>();
    private final Map<List<Object>, Flow> byRows = new HashMap<>();
    private final IdentityHashMap<Flow, Outcome> outcomes = new IdentityHashMap<>();
    private final Set<Flow> met = ConcurrentHashMap.newKeySet();
    private final Map<List<Object>, Integer> copies = new HashMap<>();
    private final Map<List<Object>, SchemaPlan> schemas = new LinkedHashMap<>();
    private final IdentityHashMap<Flow, SchemaPlan> schemaOf = new IdentityHashMap<>();
    private final Queue<LeftBehind> leftBehind = new ConcurrentLinkedQueue<>();
    private final SourceTables sourceTables;
    private @Nullable Outline outline;

    /**
     * What the planner has found for one flow.
     *
     * @param target null where it could not be planned
     */
    public record Outcome(@Nullable TargetPlan target, List<String> warnings, List<SyncException> problems) {}

    Plan(Job job, RunEntry run, Source.Reading reading, Targets targets) {
        this.job = job;
        this.run = run;
        this.reading = reading;
        this.targets = targets;
        targets.expect(reading.tablePlans());
        for (Job.Destination producer : job.destinations()) {
            for (TablePlan source : reading.tablePlans()) {
                Job.Destination destination = producer.of(source);
                TargetDatabase database = targets.of(destination.sink());
                Table shape = shape(destination, source);
                if (shape != null) {
                    add(new Flow(
                            source,
                            producer,
                            shape,
                            database,
                            database.names(destination.sink()).of(shape, source.fileName())));
                }
            }
        }
        sourceTables = new SourceTables(job, reading.tablePlans());
    }

    /** Null where only the route knows whether and how the table's rows get there. */
    private @Nullable Table shape(Job.Destination destination, TablePlan source) {
        try {
            Table shape = destination.shape(source);
            return job.is(Job.Trait.OPAQUE)
                            && shape.name().name().isEmpty()
                            && destination.sink().all().connection().getTable() == null
                    ? null
                    : shape;
        } catch (SyncException e) {
            if (!job.is(Job.Trait.OPAQUE)) {
                throw e;
            }
            return null;
        }
    }

    private void add(Flow flow) {
        flows.add(flow);
        // A table that goes into one database twice makes two schemas there.
        int copy = copies.merge(List.of(flow.database(), flow.source()), 1, Integer::sum);
        SchemaPlan schema = schemas.computeIfAbsent(
                List.of(flow.database(), copy), unknown -> new SchemaPlan(job, flow.database()));
        schema.add(flow);
        schemaOf.put(flow, schema);
        byRows.putIfAbsent(List.of(flow.sink(), flow.source(), flow.shape()), flow);
        if (flow.sink().statement() == null) {
            flow.database().expect(flow.target());
        }
    }

    public Job job() {
        return job;
    }

    public RunEntry run() {
        return run;
    }

    public Source.Reading reading() {
        return reading;
    }

    /** The foreign keys around the tables that it reads from a database, as they are now. */
    public References sourceReferences() {
        Database source = requireNonNull(job.source().database());
        Set<TableName> tables =
                reading.tablePlans().stream().map(table -> table.table().name()).collect(toSet());
        return source.ask(
                Database.Role.READ,
                session -> new References(session, source.dialect(), tables, References.Reach.OWN_SCHEMAS));
    }

    public Targets targets() {
        return targets;
    }

    /** For a route that cannot be seen through, these are only likely. */
    public List<Flow> flows() {
        return flows;
    }

    /** A flow that was not foreseen has one to itself. */
    public SchemaPlan schema(Flow flow) {
        synchronized (schemaOf) {
            return schemaOf.computeIfAbsent(flow, unknown -> {
                SchemaPlan alone = new SchemaPlan(job, flow.database());
                alone.add(flow);
                schemas.put(List.of(flow), alone);
                return alone;
            });
        }
    }

    public List<SchemaPlan> schemas(TargetDatabase database) {
        synchronized (schemaOf) {
            return schemas.values().stream()
                    .filter(schema -> schema.database().equals(database))
                    .toList();
        }
    }

    /** What the source has and the targets will not. The list grows where a target refuses something. */
    public List<LeftBehind> leftBehind() {
        return leftBehind.stream().distinct().toList();
    }

    public void leave(LeftBehind left) {
        leftBehind.add(left);
    }

    SourceTables sourceTables() {
        return sourceTables;
    }

    /** The flow of rows that have reached a producer. */
    public Flow flow(Sink sink, TablePlan source, Table shape) {
        Flow planned = byRows.get(List.of(sink, source, shape));
        if (planned != null) {
            return planned;
        }
        TargetDatabase database = targets.of(sink);
        Flow flow = new Flow(
                source,
                new Job.Destination(sink, List.of()),
                shape,
                database,
                database.names(sink).of(shape, source.fileName()));
        if (sink.options().suspendsTriggers()
                || shape.columns().stream().anyMatch(column -> column.fill() == Column.Fill.IDENTITY)) {
            met.add(flow);
        }
        return flow;
    }

    /** The planned flows into a table, and those with an identity or triggers=OFF that only the route has shown. */
    public List<Flow> flowsInto(TargetDatabase database, TableName target) {
        return Stream.concat(flows.stream(), met.stream())
                .filter(flow ->
                        flow.database().equals(database) && flow.target().equals(target))
                .toList();
    }

    /** Whether the options of some flow into the table pass the test; for a table that no flow names, this flow's. */
    public boolean asksFor(Flow flow, TableName table, Predicate<SinkOptions> test) {
        List<Flow> own = flowsInto(flow.database(), table);
        return (own.isEmpty() ? Stream.of(flow) : own.stream())
                .map(other -> other.sink().options())
                .anyMatch(test);
    }

    /** Null for a flow that is left to its first chunk. */
    public @Nullable Outcome outcome(Flow flow) {
        return outcomes.get(flow);
    }

    void found(Flow flow, Outcome outcome) {
        outcomes.put(flow, outcome);
    }

    /** Fails with the first problem, and otherwise gives the warnings. */
    public void approve() {
        if (!reading.postponed().isEmpty()
                && job.sinks().stream().anyMatch(sink -> sink.options().deletes())) {
            throw new SyncException(
                    "nothing is deleted, since " + reading.postponed().get(0)
                            + " may still be being written, and the target would go without its rows");
        }
        List<Flow> planned = flows.stream().filter(outcomes::containsKey).toList();
        for (Flow flow : planned) {
            for (SyncException problem : requireNonNull(outcome(flow)).problems()) {
                throw problem.at(flow.source().label());
            }
        }
        planned.forEach(flow ->
                requireNonNull(outcome(flow)).warnings().forEach(flow.sink().dialect()::notice));
    }

    Outline outline() {
        outline = outline != null ? outline : Outline.of(this);
        return outline;
    }

    /** As the ledger keeps it, with the snapshot that this process holds now. */
    public String text() {
        return outline().text() + "\n" + reading.plan();
    }

    /** Whether a process that took up the stored plan would read at this one's moment, where a table needs that. */
    public boolean isPinnedAsIn(String stored) {
        return reading.tablePlans().stream().allMatch(table -> stored.contains(table.moment()));
    }

    /** Whether a stored plan has the same tables and targets. */
    public boolean isOutlinedBy(String stored) {
        return stored.startsWith(outline().text() + "\n");
    }

    @Override
    public void close() {
        reading.close();
    }
}
