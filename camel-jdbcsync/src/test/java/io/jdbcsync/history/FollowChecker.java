package io.jdbcsync.history;

import static io.jdbcsync.history.Violation.require;

import io.jdbcsync.history.Product.Outcome;
import io.jdbcsync.history.Step.Command;
import io.jdbcsync.history.Step.Fault;
import io.jdbcsync.history.Step.Sql;
import io.jdbcsync.history.Step.Verb;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The promises of following, judged by plain JDBC. */
final class FollowChecker {
    private final World world;
    private final Lab lab;
    private final Map<String, Long> clocks = new HashMap<>();
    private Map<Place, Content> before = Map.of();
    private long begunAt;
    // Whether the job has caught up, and no table has had to be read again since.
    private boolean steady;
    private boolean mayNeedRestart;
    private long cutOverAt = -1;

    FollowChecker(World world, Lab lab) {
        this.world = world;
        this.lab = lab;
    }

    void afterPerson(Sql sql) {
        mayNeedRestart |= sql.statements().equals(FollowHistories.LOSE_SLOT);
        steady &= !sql.db().equals(Place.SOURCE) || sql.statements().startsWith("INSERT");
    }

    void before(Command command) throws SQLException {
        before = world.look();
        begunAt = number(Place.SOURCE, "SELECT ticks FROM t_clock");
        mayNeedRestart |= command.job().has("source.restart");
        steady &= !command.job().has("source.restart") && !command.job().has("meanwhile");
    }

    /** Reads the targets as their users would, also while a command runs. */
    synchronized void watch(Job job) throws SQLException {
        for (String db : steady ? job.targets() : List.<String>of()) {
            try (Statement statement = lab.connection(world.db(db)).createStatement();
                    ResultSet row = statement.executeQuery("SELECT ticks, " + Writer.SUM + " FROM t_clock")) {
                require(row.next() && row.getLong(2) == 0, "a reader sees a part of a transaction", db);
                require(row.getLong(1) >= clocks.getOrDefault(db, 0L), "a reader sees time go back", db);
                clocks.put(db, row.getLong(1));
                History.TALLY.merge("readings", 1, Integer::sum);
            } catch (SQLException e) {
                // A reader of several tables can meet the building of a foreign key in a deadlock.
                if (!String.valueOf(e.getSQLState()).startsWith("40")) {
                    throw e;
                }
            }
        }
    }

    /** It takes turns with the reader, whose connections it uses. */
    synchronized boolean hasCaughtUp(Job job) throws SQLException {
        long clock = number(Place.SOURCE, "SELECT ticks FROM t_clock");
        for (String db : job.targets()) {
            if (number(db, "SELECT ticks FROM t_clock") != clock) {
                return false;
            }
        }
        return true;
    }

    void after(Command command, Outcome outcome) throws SQLException {
        Job job = command.job();
        Map<Place, Content> now = world.look();
        now.forEach((place, content) -> require(
                (place.db().equals(Place.SOURCE)
                                ? job.has("busy")
                                : place.table().startsWith("t_"))
                        || content.equals(before.get(place)),
                "a bystander has changed",
                place));
        require(now.keySet().containsAll(before.keySet()), "a table is gone", now.keySet());
        boolean done = outcome.ended() && outcome.left() == 0;
        // A job that has been cut over says so, and takes no later change.
        boolean outdated = command.verb() == Verb.CUTOVER && cutOverAt >= 0 && cutOverAt != begunAt;
        if (done && !outdated) {
            for (String db : job.targets()) {
                require(number(db, "SELECT ticks FROM t_clock") >= begunAt, "exit 0, but a target is behind", db);
            }
            // A route tells no one when it has read an altered table again.
            boolean whole = command.verb() != Verb.FOLLOW ? !job.has("meanwhile") : steady;
            if (whole && (!job.has("busy") || command.verb() == Verb.FOLLOW)) {
                job.targets().forEach(db -> requireEqual(db, job, now));
                History.TALLY.merge("comparisons", 1, Integer::sum);
            }
            steady = whole;
            mayNeedRestart &= !job.has("source.restart");
            cutOverAt = -1;
        }
        if (command.verb() == Verb.CUTOVER) {
            mayNeedRestart = true;
            cutOverAt = cutOverAt < 0 ? begunAt : cutOverAt;
        }
        watch(job);
    }

    private static void requireEqual(String db, Job job, Map<Place, Content> now) {
        now.forEach((place, source) -> {
            if (place.db().equals(Place.SOURCE) && place.table().startsWith("t_")) {
                Content target = now.getOrDefault(new Place(db, place.table()), Content.ABSENT);
                List<Map<String, String>> wanted = source.rows().stream()
                        .filter(row -> !job.has("keep") || row.get("live").equals("1"))
                        .toList();
                require(
                        target.rows().equals(wanted) && target.keyed() == source.keyed(),
                        "exit 0, but a target differs",
                        db + "." + place.table() + " lacks " + less(wanted, target.rows()) + " and has "
                                + less(target.rows(), wanted));
            }
        });
    }

    private static String less(List<Map<String, String>> rows, List<Map<String, String>> others) {
        List<Map<String, String>> rest = new ArrayList<>(rows);
        others.forEach(rest::remove);
        return rest.toString().replaceAll("(\\w{8})\\w{99,}", "$1...");
    }

    /** What a person does about a command that has failed. Only a kill needs no cause that the databases bear out. */
    List<Step> wayOut(Command command, Outcome outcome) throws SQLException {
        Command again = command.calm()
                .of(command.job().with("busy", "").with("meanwhile", "").with("follower", ""));
        String failure = outcome.failure();
        if ((outcome.ended() && outcome.left() == 0) || (command.fault() == Fault.KILL && outcome.struck())) {
            return List.of();
        }
        Map<Place, Content> now = world.look();
        if (failure.contains("guard_t_entry")
                && now.get(new Place("A", "t_entry")).guarded()) {
            return List.of(new Sql("A", "ALTER TABLE t_entry DROP CONSTRAINT guard_t_entry"), again);
        } else if (failure.contains("addColumns")
                && !command.job().has("sink.addColumns")
                && now.values().stream().anyMatch(table -> table.columns().contains("more"))) {
            return List.of(again.of(again.job().with("sink.addColumns", "true")));
        } else if (failure.contains("--restart") && mayNeedRestart) {
            return List.of(again.of(again.job().with("source.restart", "true")));
        } else if (command.fault() == Fault.TWIN && failure.contains("start the job again")) {
            return List.of(again);
        }
        throw new Violation("a failure has no cause, or no way out", outcome);
    }

    private long number(String db, String query) throws SQLException {
        try (Statement statement = lab.connection(world.db(db)).createStatement();
                ResultSet row = statement.executeQuery(query)) {
            return row.next() ? row.getLong(1) : -1;
        }
    }

    void afterClean(String failure) throws SQLException {
        require(failure.isEmpty(), "clean fails", failure);
        require(
                !world.db(Place.SOURCE).isPostgres()
                        || number(
                                        Place.SOURCE,
                                        "SELECT count(*) FROM pg_replication_slots WHERE database = current_database()")
                                == 0,
                "clean leaves a slot",
                Place.SOURCE);
    }
}
