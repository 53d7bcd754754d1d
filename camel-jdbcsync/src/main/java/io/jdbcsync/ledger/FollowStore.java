package io.jdbcsync.ledger;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.dialect.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** What a ledger knows of a job that follows a log. Its two tables are made when the first such job needs them. */
public record FollowStore(Ledger ledger, String job) {
    static final List<String> TABLES = List.of(
            "follow (job ID NOT NULL, epoch ID, phase WORDS, runs_before NUMBER, log_position TEXT, table_states TEXT, lag_millis NUMBER, retained NUMBER, seen NUMBER, source_name WORDS, PRIMARY KEY (job))",
            "position (job ID NOT NULL, keeper_id ID NOT NULL, epoch ID, version NUMBER, log_position TEXT, table_states TEXT, PRIMARY KEY (job, keeper_id))");

    /** The stages of a job's life. */
    public enum Phase {
        COPYING,
        FOLLOWING,
        /** A cutover is at work, and other followers end. */
        ENDING,
        ENDED
    }

    /**
     * @param epoch changes with each fresh start, which voids all positions
     * @param runsBefore the number of the last run that began before the start position was taken
     * @param origin where a target that has no position yet begins
     */
    public record Entry(String epoch, Phase phase, long runsBefore, Checkpoint origin, Lag lag) {}

    /** A target's checkpoint, with the number by which its next move is compared. */
    public record Position(long version, Checkpoint checkpoint) {}

    public boolean exists() {
        return ledger.exists() && ledger.ask(session -> ledger.has(session, "position"));
    }

    public void create() {
        ledger.create();
        if (!exists()) {
            ledger.add(TABLES);
        }
    }

    /** What an administrator would run in place of {@link #create}. */
    public List<String> script() {
        return Stream.concat(ledger.script().stream(), exists() ? Stream.empty() : ledger.script(TABLES).stream())
                .toList();
    }

    public Optional<Entry> entry(Session session) throws SQLException {
        return session
                .query(
                        ledger.sql(
                                "SELECT epoch, phase, runs_before, log_position, table_states, lag_millis, retained, seen FROM @follow WHERE job = ?"),
                        row -> new Entry(
                                row.getString(1),
                                Phase.valueOf(row.getString(2)),
                                row.getLong(3),
                                Checkpoint.parse(row.getString(4), row.getString(5)),
                                new Lag(
                                        Duration.ofMillis(row.getLong(6)),
                                        row.getLong(7),
                                        Instant.ofEpochMilli(row.getLong(8)))),
                        job)
                .stream()
                .findFirst();
    }

    /** Empty also where the tables are missing. */
    public Optional<Entry> entry() {
        return exists() ? ledger.ask(this::entry) : Optional.empty();
    }

    /** What the source has known the job by since it began; empty if it has not. */
    public Optional<String> sourceName() {
        return exists()
                ? ledger
                        .ask(session -> session.texts(ledger.sql("SELECT source_name FROM @follow WHERE job = ?"), job))
                        .stream()
                        .findFirst()
                : Optional.empty();
    }

    public void start(Session session, Phase phase, long runsBefore, Checkpoint origin, String sourceName)
            throws SQLException {
        session.begin();
        session.update(ledger.sql("DELETE FROM @follow WHERE job = ?"), job);
        session.update(
                ledger.sql(
                        "INSERT INTO @follow (job, epoch, phase, runs_before, log_position, table_states, lag_millis, retained, seen, source_name) VALUES (?, ?, ?, ?, ?, ?, 0, 0, ?, ?)"),
                job,
                UUID.randomUUID().toString().replace("-", ""),
                phase.name(),
                runsBefore,
                origin.position(),
                origin.tables(),
                System.currentTimeMillis(),
                sourceName);
        session.commit();
    }

    /** False if the job is no longer where the entry has it. */
    public boolean move(Entry from, Phase to) {
        return ledger.ask(session -> session.update(
                        ledger.sql("UPDATE @follow SET phase = ? WHERE job = ? AND epoch = ? AND phase = ?"),
                        to.name(),
                        job,
                        from.epoch(),
                        from.phase().name()))
                > 0;
    }

    /** Answers as {@link #move} does. */
    public boolean report(Entry entry, Duration lag, long retainedBytes) {
        return ledger.database()
                        .once(
                                Database.Role.LEDGER,
                                session -> session.update(
                                        ledger.sql(
                                                "UPDATE @follow SET lag_millis = ?, retained = ?, seen = ? WHERE job = ? AND epoch = ? AND phase = ?"),
                                        lag.toMillis(),
                                        retainedBytes,
                                        System.currentTimeMillis(),
                                        job,
                                        entry.epoch(),
                                        entry.phase().name()))
                > 0;
    }

    /** A keeper's position in the entry's epoch, which begins at its origin. */
    public Position position(String keeper, Entry entry) {
        String where = " FROM @position WHERE job = ? AND keeper_id = ?";
        return ledger.ask(session -> {
            String query = ledger.sql("SELECT version, log_position, table_states" + where + " AND epoch = ?");
            Session.Mapper<Position> mapper =
                    row -> new Position(row.getLong(1), Checkpoint.parse(row.getString(2), row.getString(3)));
            if (session.query(query, mapper, job, keeper, entry.epoch()).isEmpty()) {
                session.update(ledger.sql("DELETE" + where + " AND epoch <> ?"), job, keeper, entry.epoch());
                ledger.insert(
                        session,
                        "INSERT INTO @position (job, keeper_id, epoch, version, log_position, table_states) VALUES (?, ?, ?, 0, ?, ?)",
                        job,
                        keeper,
                        entry.epoch(),
                        entry.origin().position(),
                        entry.origin().tables());
            }
            return session.query(query, mapper, job, keeper, entry.epoch()).stream()
                    .findFirst()
                    .orElseThrow(FollowStore::overtaken);
        });
    }

    /** Compares and sets, in the session's transaction. Until that ends, no other process can move it. */
    public Position advance(Session session, String keeper, String epoch, Position from, Checkpoint to)
            throws SQLException {
        boolean same = to.hasTablesOf(from.checkpoint());
        String sql = ledger.sql(
                "UPDATE @position SET version = version + 1, log_position = ?" + (same ? "" : ", table_states = ?")
                        + " WHERE job = ? AND keeper_id = ? AND epoch = ? AND version = ?");
        if ((same
                        ? session.update(sql, to.position(), job, keeper, epoch, from.version())
                        : session.update(sql, to.position(), to.tables(), job, keeper, epoch, from.version()))
                == 0) {
            throw overtaken();
        }
        return new Position(from.version() + 1, to);
    }

    public static SyncException overtaken() {
        return new SyncException(
                Failure.TRANSIENT, "another process has moved this job on", new ConcurrentModificationException());
    }

    public static boolean isOvertaken(SyncException failure) {
        return SyncException.causes(failure).anyMatch(ConcurrentModificationException.class::isInstance);
    }

    public void forget() {
        if (exists()) {
            ledger.run(session -> {
                session.update(ledger.sql("DELETE FROM @follow WHERE job = ?"), job);
                session.update(ledger.sql("DELETE FROM @position WHERE job = ?"), job);
            });
        }
    }
}
