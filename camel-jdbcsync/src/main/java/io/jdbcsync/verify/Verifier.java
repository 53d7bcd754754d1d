package io.jdbcsync.verify;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import io.jdbcsync.plan.Job;
import io.jdbcsync.read.Source;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.run.TargetDatabase;
import io.jdbcsync.run.Verdict;
import io.jdbcsync.schema.References;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.schema.TargetNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Compares targets with their sources, and repairs them on request. */
public final class Verifier {
    private Verifier() {}

    public static List<Verdict> verify(Job job, boolean repair) {
        try (Source.Reading reading = job.source().plan(Map.of())) {
            List<Verdict> verdicts = new ArrayList<>();
            for (Job.Destination destination : job.destinations()) {
                List<Comparison> these = comparisons(job, destination, reading.tablePlans());

                List<Verdict> found = these.stream()
                        .map(comparison -> comparison.judge(repair))
                        .toList();
                verdicts.addAll(repair ? repair(destination.sink(), these, found) : found);
            }
            return verdicts;
        }
    }

    private static List<Comparison> comparisons(Job job, Job.Destination destination, List<TablePlan> tablePlans) {
        if (destination.sink().statement() != null) {
            throw SyncException.mistake("a sink with query has no table to compare; name its table instead");
        }
        TargetNames names = TargetDatabase.names(destination.sink(), tablePlans);
        Map<TableName, List<TablePlan>> sources = new LinkedHashMap<>();
        tablePlans.forEach(
                tablePlan -> sources.computeIfAbsent(names.of(destination.shape(tablePlan)), name -> new ArrayList<>())
                        .add(tablePlan));
        return sources.entrySet().stream()
                .map(entry -> new Comparison(job, destination, entry.getValue(), entry.getKey()))
                .toList();
    }

    /** Children lose their extra rows first, and parents get their missing ones first. */
    private static List<Verdict> repair(Sink sink, List<Comparison> comparisons, List<Verdict> found) {
        Set<TableName> tables = comparisons.stream().map(Comparison::name).collect(Collectors.toSet());
        References references =
                sink.database().ask(Database.Role.LEDGER, session -> new References(session, sink.dialect(), tables));
        List<Comparison> order = new ArrayList<>(comparisons);
        order.sort(Comparator.comparing(comparison -> -references.depth(comparison.name())));
        order.forEach(Comparison::removeExtra);
        Collections.reverse(order);
        order.forEach(Comparison::writeMissing);
        return IntStream.range(0, found.size())
                .mapToObj(i -> comparisons.get(i).afterRepair(found.get(i)))
                .toList();
    }
}
