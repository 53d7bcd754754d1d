package io.jdbcsync.cluster;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.ledger.Ledger;
import io.jdbcsync.ledger.TargetStore;
import io.jdbcsync.plan.Job;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.run.Run;
import io.jdbcsync.run.TargetDatabase;
import io.jdbcsync.schema.Sink;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prepares a run's targets, and deals its chunks out to a cluster. */
public record Leader(Run run, Cluster cluster) {
    /** Refuses what only one machine can do. */
    public static void check(Job job) {
        String obstacle = job.source().clusterObstacle();
        if (job.ledger() == null) {
            obstacle = "the route writes to no database, and has no ledgerUrl";
        } else if (job.is(Job.Trait.DYNAMIC)) {
            obstacle = "the route picks its database as it runs (toD)";
        } else {
            obstacle = Stream.concat(
                            job.sinks().stream().map(Sink::database),
                            Stream.of(job.ledger().database()))
                    .filter(database -> database.dialect().lacks(Dialect.Lack.SERVER))
                    .map(database -> database.address() + " is an embedded database")
                    .findFirst()
                    .orElse(obstacle);
        }
        if (obstacle != null) {
            throw refusal(obstacle);
        }
    }

    public static SyncException refusal(String why) {
        return SyncException.mistake("this cannot run on a cluster: " + why);
    }

    public void work(List<Run.Task> wave) {
        List<TablePlan> tables = wave.stream().map(run::tablePlan).distinct().toList();
        tables.forEach(this::prepare);
        int count =
                Math.min(wave.size(), run.job().options().getParallelism() == null ? cluster.slots() : run.threads());
        String plan = run.plan();
        List<Lane> lanes = IntStream.range(0, count)
                .mapToObj(lane -> new Lane(
                        run.entry().job(),
                        run.entry().uid(),
                        plan,
                        count,
                        IntStream.iterate(lane, i -> i < wave.size(), i -> i + count)
                                .mapToObj(wave::get)
                                .toList()))
                .toList();
        // The receipts count what a lost worker wrote, and its engine does not.
        credit(tables, -1);
        cluster.work(lanes);
        long undone = wave.stream().filter(run.done().negate()).count();
        if (undone > 0) {
            throw new SyncException(
                    "the engine has ended with " + undone + " chunks undone; the same job resumes them");
        }
        credit(tables, 1);
        wave.forEach(task -> run.part(run.tablePlan(task)).done.incrementAndGet());
    }

    /** Where only the rows tell their shape, the first chunk prepares its target. */
    private void prepare(TablePlan tablePlan) {
        for (Job.Destination destination : run.job().is(Job.Trait.OPAQUE)
                ? List.<Job.Destination>of()
                : run.job().destinations()) {
            TargetDatabase targetDb = run.targetDb(destination.sink());
            Table shape = destination.shape(tablePlan);
            targetDb.ready(destination.sink(), tablePlan, shape, targetDb.name(destination.sink(), shape), true);
        }
    }

    private void credit(List<TablePlan> tables, int sign) {
        for (TargetDatabase targetDb : run.targetDbs()) {
            Map<String, TargetStore.Sum> sums = targetDb.database()
                    .ask(Database.Role.LEDGER, session -> targetDb.store().sums(session, run.entry()));
            for (TablePlan table : tables) {
                TargetStore.Sum sum = sums.getOrDefault(Ledger.cut(table.id()), new TargetStore.Sum(0, 0));
                run.part(table).written.addAndGet(sign * sum.rows());
                run.part(table).rejected.addAndGet(sign * sum.rejected());
            }
        }
    }
}
