package io.jdbcsync.run;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.DeferredDdl;
import io.jdbcsync.ledger.RunEntry;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.ledger.TargetStore;
import io.jdbcsync.plan.Job;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.schema.Design;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.schema.TargetNames;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refuses a run before it is stored, for what its route and its targets show. */
record Preflight(Job job, String id, RunEntry run, List<TablePlan> tablePlans) {
    private static final Logger LOG = LoggerFactory.getLogger(Preflight.class);

    void check() {
        for (Job.Destination destination : job.destinations()) {
            Sink sink = destination.sink();
            TargetStore store = TargetDatabase.store(sink, id);
            TargetNames names = TargetDatabase.names(sink, tablePlans);
            Map<TableName, TableName> taken = new HashMap<>();
            Set<String> columns = new HashSet<>();
            boolean hasRunBefore = !job.is(Job.Trait.OPAQUE) && store.ledger().exists();
            for (TablePlan tablePlan : tablePlans) {
                Table shape = destination.shape(tablePlan);
                shape.columnNames().forEach(column -> columns.add(column.toLowerCase(Locale.ROOT)));
                if (shape.name().name().isEmpty() && job.is(Job.Trait.OPAQUE)) {
                    continue;
                }
                TableName name = names.of(shape);
                checkMerge(sink, taken.put(name, shape.name()), shape.name(), name);
                refuseSelf(job, sink, tablePlan, name);
                if (hasRunBefore) {
                    sink.database()
                            .run(
                                    Database.Role.LEDGER,
                                    session -> refuseDoubling(session, store, sink, run, tablePlan, shape, name));
                }
            }
            for (List<String> path : Design.columnTypes(sink.options()).keySet()) {
                String column = path.get(path.size() - 1);
                if (!job.is(Job.Trait.OPAQUE) && !columns.contains(column.toLowerCase(Locale.ROOT))) {
                    throw new SyncException(
                            "columnTypes names " + column + ", which no table has" + Names.suggestion(column, columns));
                }
            }
        }
    }

    private static void checkMerge(Sink sink, @Nullable TableName first, TableName second, TableName target) {
        if (first == null || first.equals(second) || sink.statement() != null) {
            return;
        } else if (sink.all().connection().getTable() == null && !first.schema().equals(second.schema())) {
            throw new SyncException(first + " and " + second + " would both go into " + target
                    + "; keep them apart with table=${schema_name}.${table_name}, or merge them with table="
                    + target.name());
        }
        sink.dialect()
                .notice("several tables go into " + target
                        + "; if it has a key, rows with the same key replace each other");
        LOG.debug("{} joins {}", second, first);
    }

    static void refuseSelf(Job job, Sink sink, TablePlan tablePlan, TableName name) {
        if (job.source().reads(tablePlan, sink.database(), name)) {
            throw new SyncException("source and target are the same table, " + name + " in "
                    + sink.database().address());
        }
    }

    /** Refuses to append what an earlier run has already put into a table that cannot tell. */
    static void refuseDoubling(
            Session session,
            TargetStore store,
            Sink sink,
            RunEntry run,
            TablePlan tablePlan,
            Table shape,
            TableName name)
            throws SQLException {
        if (!run.name().isEmpty() || !sink.leavesRerunsOpen()) {
            return;
        }
        TargetEntry before = store.target(session, name).orElse(null);
        if (before == null
                || before.scope().equals(run.scope())
                || (tablePlan.isIncrement() && before.state() == TargetEntry.State.FINISHED)
                || store.sources(session, before, !tablePlan.isIncrement()).isEmpty()) {
            return;
        }
        if (sink.statement() == null) {
            Table table = sink.describe(session, name);
            boolean keyIsOwed = store.deferredDdl(session, name).stream()
                    .anyMatch(deferred -> deferred.stage() == DeferredDdl.Stage.PRIMARY_KEY);
            if (table == null
                    || keyIsOwed
                    || !sink.hasRows(session, name, List.of())
                    || sink.absorbsRepeats(session, shape, table)) {
                return;
            }
        }
        throw new SyncException(
                "this job has already written to "
                        + (sink.statement() == null ? name + ", which has no key" : "its target")
                        + ", so another run would double the rows.\n"
                        + "To append them again, give a new runId or dataSaveMode=APPEND_DATA; to replace them, dataSaveMode=DROP_DATA or REPLACE_DATA.");
    }
}
