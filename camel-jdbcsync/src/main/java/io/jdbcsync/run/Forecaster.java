package io.jdbcsync.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Catalog;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.RunEntry;
import io.jdbcsync.ledger.RunStore;
import io.jdbcsync.ledger.TargetStore;
import io.jdbcsync.plan.Job;
import io.jdbcsync.read.Source;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.schema.Preparation;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.schema.TargetNames;
import io.jdbcsync.write.TableTarget;
import io.jdbcsync.write.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Works out what a new run would do, and writes nothing. */
public final class Forecaster {
    private final Job job;
    private final Job.Destination destination;
    private final Sink sink;
    private final TargetNames names;
    private final Set<TableName> designed = new HashSet<>();
    private final Set<String> stated = new HashSet<>();

    private Forecaster(Job job, Job.Destination destination, List<TablePlan> tablePlans) {
        this.job = job;
        this.destination = destination;
        sink = destination.sink();
        names = TargetDatabase.names(sink, tablePlans);
    }

    public static List<Forecast> of(Job job) {
        if (!job.options().isSkipAnalyze()) {
            throw SyncException.mistake("plan writes nothing, and skipAnalyze=false would write statistics");
        }
        RunStore store = new RunStore(requireNonNull(job.ledger()), job.id());
        Starter.Start start = new Starter(job, store.job(), job.options().isRestart()).foresee(store);
        try (Source.Reading reading = start.reading()) {
            RunEntry run = start.entry();
            boolean resumes =
                    store.last().filter(last -> last.uid().equals(run.uid())).isPresent();
            List<Forecast> all = new ArrayList<>();
            for (Job.Destination destination : job.destinations()) {
                Forecaster forecaster = new Forecaster(job, destination, reading.tablePlans());
                reading.tablePlans().forEach(tablePlan -> all.add(forecaster.forecast(tablePlan, run, resumes)));
            }
            return all;
        }
    }

    private Forecast forecast(TablePlan tablePlan, RunEntry run, boolean resumes) {
        Table shape = destination.shape(tablePlan);
        TableName name = names.of(shape);
        List<String> ddl = new ArrayList<>();
        List<String> warnings = new ArrayList<>(
                resumes ? List.of("an unfinished run is resumed with this plan; --restart abandons it") : List.of());
        List<String> problems = new ArrayList<>();
        String path = "your own statement, in JDBC batches";
        try {
            path = sink.statement() != null
                    ? path
                    : sink.database().once(Database.Role.LEDGER, session -> table(session, shape, name, ddl, warnings));
            TargetDatabase.check(job, sink.database(), job.databases().size());
            Preflight.refuseSelf(job, sink, tablePlan, name);
            sink.database()
                    .run(Database.Role.LEDGER, session -> checkRights(session, tablePlan, run, shape, name, problems));
        } catch (SyncException e) {
            problems.add(e.getMessage());
        }
        List<String> chunks =
                IntStream.range(0, tablePlan.chunks()).mapToObj(tablePlan::sql).toList();
        return new Forecast(
                tablePlan.table().name().name(),
                name.toString(),
                tablePlan.rows(),
                tablePlan.explanation(),
                chunks,
                ddl,
                path,
                warnings,
                problems);
    }

    private String table(Session session, Table shape, TableName name, List<String> ddl, List<String> warnings)
            throws SQLException {
        Preparation plan = new Preparation(sink, session, shape, name);
        plan.check();
        if (designed.add(name)) {
            plan.statements(false, false).stream().filter(stated::add).forEach(ddl::add);
            plan.deferredDdl(false).forEach(deferred -> ddl.add(deferred.statement()));
            ddl.addAll(Preparation.customSql(sink, shape));
        }
        TableTarget target = new TableTarget(sink, shape, plan.outcome(), plan.creates());
        warnings.addAll(target.mapping().warnings());
        warnings.addAll(target.mapping().doubts());
        String weakness = plan.creates() ? null : sink.dialect().catalog().weakness(session, name);
        if (weakness != null) {
            warnings.add(weakness);
        }
        boolean empty = plan.creates() || sink.options().empties() || !sink.hasRows(session, name, List.of());
        return target.path(
                        session,
                        new Target.Way(empty && target.mayInsertFirst(true, true), job.is(Job.Trait.ATOMIC), false))
                + (sink.stages() ? ", into a staging table" : "");
    }

    private void checkRights(
            Session session, TablePlan tablePlan, RunEntry run, Table shape, TableName name, List<String> problems)
            throws SQLException {
        Catalog catalog = sink.dialect().catalog();
        TargetStore store = TargetDatabase.store(sink, run.job());
        TableName here = sink.database().here();
        if (store.ledger().exists()) {
            Preflight.refuseDoubling(session, store, sink, run, tablePlan, shape, name);
        } else if (!sink.dialect()
                .grants()
                .mayCreate(
                        session,
                        new TableName(
                                here.database(),
                                requireNonNullElse(sink.options().getLedgerSchema(), here.schema()),
                                ""))) {
            problems.add(
                    "the user lacks the CREATE privilege for the ledger's tables; ledgerSchema names another schema");
        }
        if (sink.statement() != null) {
            return;
        }
        Table existing = sink.describe(session, name);
        if (existing == null && !sink.dialect().grants().mayCreate(session, name)) {
            problems.add("the user lacks the CREATE privilege for " + name);
        } else if (existing != null) {
            // A statement that touches no row still asks for its privilege.
            Load load = new Load(
                    existing,
                    existing.columns().stream()
                            .filter(column -> column.fill() != Column.Fill.GENERATED)
                            .limit(1)
                            .toList(),
                    List.of(),
                    List.of(),
                    0,
                    Set.of());
            session.begin();
            session.execute(sink.dialect()
                    .writer()
                    .insert(
                            load,
                            "SELECT " + sink.dialect().quote(load.names()) + " FROM "
                                    + sink.dialect().quote(name) + " WHERE 1 = 0"));
        }
    }
}
