package io.jdbcsync.history;

import io.jdbcsync.history.Product.Outcome;
import io.jdbcsync.history.Step.Command;
import io.jdbcsync.history.Step.Fault;
import io.jdbcsync.history.Step.Sql;
import io.jdbcsync.history.Step.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads a failure as its user would. */
final class WaysOut {
    private WaysOut() {}

    /** What to do next, ending with the command to run. Nothing, if the job asks for what must be refused. */
    static List<Step> of(Command command, Outcome outcome, Checker checker) {
        Job job = command.job();
        String told = outcome.failure();
        Command again = command.calm();
        List<Flow> flows = checker.flows(job);
        List<Step> steps = new ArrayList<>();
        if (job.targets().contains(Place.SOURCE) || isRightlyRefused(job, told, flows, checker.now())) {
            return steps;
        } else if (told.contains("guard_")) {
            flows.stream()
                    .filter(flow -> flow.after().guarded())
                    .map(Flow::place)
                    .forEach(place -> steps.add(new Sql(
                            place.db(), "ALTER TABLE " + place.table() + " DROP CONSTRAINT guard_" + place.table())));
        } else if (told.contains("copy it first") && command.verb() != Verb.COPY) {
            Verb verb = told.contains("give --repair") ? Verb.REPAIR : Verb.COPY;
            again = new Command(verb, job, Fault.NONE, 0, false, command.persists());
        } else if (told.contains("addColumns")) {
            again = again.of(job.with("sink.addColumns", "true"));
        } else if (told.contains("--restart") && !job.has("source.restart")) {
            again = again.of(job.with("source.restart", "true"));
        } else if (told.contains("empty the table") && (job.has("source.cursorColumn") || job.has("narrow"))) {
            flows.forEach(flow -> steps.add(
                    new Sql(flow.place().db(), "DELETE FROM " + flow.place().table())));
        } else if (told.contains("DROP_DATA") && !job.deletes()) {
            again = again.of(job.with(Job.MODE, "DROP_DATA"));
        } else if (!mayEnd(command, outcome)) {
            throw new Violation("a failure names no way out", told);
        }
        steps.add(again);
        return steps;
    }

    /** A copy must outlive a cut connection; a repair has no retries. The way out is the same command. */
    private static boolean mayEnd(Command command, Outcome outcome) {
        return outcome.struck()
                && (command.fault() == Fault.KILL
                        || command.verb() != Verb.COPY
                        || (command.fault() == Fault.CRASH && outcome.failure().contains("run it again")));
    }

    /** Each of these needs both the words and the state of the tables that they tell of. */
    private static boolean isRightlyRefused(Job job, String told, List<Flow> flows, Map<Place, Content> all) {
        if (told.contains("ERROR_WHEN_DATA_EXISTS")) {
            return job.is(Job.MODE, "ERROR_WHEN_DATA_EXISTS")
                    && flows.stream().anyMatch(flow -> !flow.before().rows().isEmpty());
        }
        boolean referredTo = job.deletes()
                && job.tables().contains("parent")
                && all.keySet().stream()
                        .anyMatch(place -> job.targets().contains(place.db())
                                && !job.places().containsKey(place)
                                && place.table().matches("child|note")
                                && told.contains(place.table()));
        return referredTo
                || (told.matches("(?is).*(duplicate|unique|foreign key).*")
                        && flows.stream()
                                .anyMatch(
                                        flow -> flow.wanted().ids().stream().anyMatch(id -> flow.isBlocked(id, all))));
    }
}
