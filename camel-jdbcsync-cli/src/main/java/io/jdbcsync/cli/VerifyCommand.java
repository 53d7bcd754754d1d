package io.jdbcsync.cli;

import static java.util.stream.Collectors.joining;

import io.jdbcsync.camel.Copy;
import io.jdbcsync.data.Json;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.run.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.camel.util.json.JsonObject;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        description = "Compare the targets with their sources.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  jdbcsync verify --from $PG --to $MYSQL --table '*' --report verify.html",
            "  jdbcsync verify --from $PG --to $MYSQL --table orders --repair"
        })
final class VerifyCommand implements Callable<Integer> {
    @Mixin
    JobFlags job = new JobFlags();

    @Mixin
    Report report = new Report();

    @Option(
            names = "--repair",
            description = "Write the rows that are missing or different, and delete the extra ones.")
    boolean repair;

    @Override
    public Integer call() {
        List<Copy> copies = job.copies(System.getenv());
        report.check();
        try (Engine engine = new Engine(context -> {})) {
            List<Verdict> tables = copies.stream()
                    .flatMap(copy -> copy.verify(engine.context(), repair).stream())
                    .toList();
            if (tables.isEmpty()) {
                throw new SyncException("nothing was compared, since the source has no table or file to read");
            }
            long found = tables.stream().mapToLong(Verdict::differences).sum();
            long left = tables.stream().mapToLong(Verdict::left).sum();
            long repaired = tables.stream().mapToLong(Verdict::repaired).sum();
            describe(tables);
            String verdict = found == 0
                    ? "no difference"
                    : Console.count(found, "difference")
                            + (repair
                                    ? "; " + Console.count(repaired, "row") + " written or deleted, " + left + " left"
                                    : "");
            Console.say(verdict, Json.of("rows", repaired, "differences", left));
            if (job.json) {
                Console.print(Json.of(
                        "rows",
                        repaired,
                        "rejected",
                        0,
                        "tables",
                        tables.stream().map(VerifyCommand::json).toList()));
            }
            report.ofVerify(job, tables, verdict, left == 0);
            if (left > 0) {
                JsonResult.fail(verdict);
            }
            return left == 0 ? 0 : Main.FAILED;
        }
    }

    static void describe(List<Verdict> tables) {
        if (!tables.isEmpty()) {
            Console.say(Console.table(table(tables)));
        }
        tables.forEach(
                table -> table.samples().forEach(sample -> Console.say(table.target() + ": " + describe(sample))));
    }

    static List<List<String>> table(List<Verdict> tables) {
        List<List<String>> lines = new ArrayList<>(
                List.of(List.of("table", "source rows", "target rows", "missing", "extra", "different", "verdict")));
        tables.forEach(table -> lines.add(List.of(
                table.target(),
                Console.count(table.sourceRows()),
                Console.count(table.targetRows()),
                Console.count(table.missing()),
                Console.count(table.extra()),
                Console.count(table.different()),
                table.left() > 0 ? "differs" : table.differences() > 0 ? "repaired" : "equal")));
        return lines;
    }

    static String word(Verdict.Sample sample) {
        return sample.sort().name().toLowerCase(Locale.ROOT);
    }

    static String key(Verdict.Sample sample) {
        return sample.key().entrySet().stream().map(Object::toString).collect(joining(", "));
    }

    private static String describe(Verdict.Sample sample) {
        return word(sample) + " " + key(sample)
                + sample.columns().entrySet().stream()
                        .map(column -> "; " + column.getKey() + " is "
                                + column.getValue().get(0) + " in the source, "
                                + column.getValue().get(1) + " in the target")
                        .collect(joining());
    }

    static JsonObject json(Verdict table) {
        return Json.of(
                "name",
                table.name(),
                "target",
                table.target(),
                "sourceRows",
                table.sourceRows(),
                "targetRows",
                table.targetRows(),
                "missing",
                table.missing(),
                "extra",
                table.extra(),
                "different",
                table.different(),
                "left",
                table.left(),
                "samples",
                table.samples().stream()
                        .map(sample -> Json.of("sort", word(sample), "key", sample.key(), "columns", sample.columns()))
                        .toList());
    }
}
