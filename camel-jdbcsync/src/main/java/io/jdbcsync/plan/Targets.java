package io.jdbcsync.plan;

import io.jdbcsync.read.TablePlan;
import io.jdbcsync.schema.Sink;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The databases that one job writes to. A route that picks them as it runs adds to them. */
public final class Targets {
    private final Job job;
    private final String id;
    private final Map<Object, TargetDatabase> databases = new LinkedHashMap<>();
    private List<TablePlan> sources = List.of();

    public Targets(Job job, String id) {
        this.job = job;
        this.id = id;
        job.sinks().forEach(this::of);
    }

    public String jobId() {
        return id;
    }

    public synchronized TargetDatabase of(Sink sink) {
        return databases.computeIfAbsent(TargetDatabase.key(sink), unknown -> {
            TargetDatabase database = new TargetDatabase(job, id, sink);
            database.expect(sources);
            return database;
        });
    }

    public synchronized List<TargetDatabase> all() {
        return List.copyOf(databases.values());
    }

    synchronized void expect(List<TablePlan> tablePlans) {
        sources = tablePlans;
        databases.values().forEach(database -> database.expect(tablePlans));
    }
}
