package io.jdbcsync.write;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.data.Batch;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Index;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.dialect.Writer;
import io.jdbcsync.ledger.Ledger;
import io.jdbcsync.options.Options;
import io.jdbcsync.options.SinkOptions;
import io.jdbcsync.schema.Preparation;
import io.jdbcsync.schema.Sink;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.camel.util.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** Writes batch by batch, and halves a refused batch until its bad rows are found. Those go to the reject table. */
public final class Rejects {
    /** The most rejects of a table that are kept in memory, for a report. */
    public static final int SAMPLES = 100;

    private static final String SAVEPOINT = "jdbcsync_batch";
    private static final List<Column> COLUMNS = List.of(
            Column.of("run_uid", Type.text(32)),
            Column.of("source_table", Type.text(0)),
            Column.of("target_table", Type.text(0)),
            Column.of("rejected_at", Type.of(Kind.INSTANT, 0, 0)),
            Column.of("row_json", Type.text(0)),
            Column.of(Ledger.REJECT_MARK, Type.text(0)),
            Column.of("reject_id", Type.text(36)).nullable(false));

    private final Sink sink;
    private final Table source;
    private final TableName targetName;
    private final Target table;
    private final List<Column> columns;
    private final String run;

    /** How many rows were stored, how many set aside, and the first few of those. */
    public record Counts(long rows, long rejected, List<Reject> samples) {}

    /** A row as JSON, with the target's words. */
    public record Reject(String row, String reason) {}

    /** Writes through {@code rejects} where there is a reject table. */
    public static Counts write(@Nullable Rejects rejects, Session session, Target target, Feed rows, Target.Way way)
            throws SQLException {
        if (rejects == null) {
            return new Counts(target.write(session, rows, way), 0, List.of());
        }
        Sifted sifted = new Sifted();
        long all = Writer.each(rows, 0, batch -> rejects.sift(session, target, batch, way, sifted));
        return new Counts(all - sifted.count, sifted.count, sifted.samples);
    }

    private static final class Sifted {
        private final List<Reject> samples = new ArrayList<>();
        private long count;
    }

    public Rejects(Sink sink, Session session, TableName name, Table source, TableName targetName, String run)
            throws SQLException {
        this.sink = sink;
        this.source = source;
        this.targetName = targetName;
        this.run = run;
        Options plain = new Options(sink.all().connection(), sink.all().source(), new SinkOptions());
        Sink rejects = new Sink(sink.database(), plain);
        // Some servers, and every publication of changes, demand a key.
        Table shape = Table.of(name, COLUMNS).indexed(List.of(Index.primary(List.of("reject_id"))));
        if (rejects.describe(session, name) == null) {
            session.execute(new Preparation(rejects, session, shape, name).creation(false));
        }
        Table existing = requireNonNull(rejects.describe(session, name));
        // Release 0.1.0 made the table without its last column.
        columns = existing.find("reject_id") < 0 ? COLUMNS.subList(0, COLUMNS.size() - 1) : COLUMNS;
        table = new TableTarget(rejects, Table.of(name, columns), existing, false);
    }

    private void sift(Session session, Target target, Batch batch, Target.Way way, Sifted rejected)
            throws SQLException {
        SyncException refusal = attempt(session, target, batch, batch.size() < 100 ? way.forFew() : way);
        if (refusal == null) {
            return;
        } else if (batch.size() > 1) {
            sift(session, target, batch.slice(0, batch.size() / 2), way, rejected);
            sift(session, target, batch.slice(batch.size() / 2, batch.size()), way, rejected);
            return;
        }
        check(++rejected.count, refusal);
        JsonObject row = new JsonObject();
        for (int i = 0; i < source.columns().size(); i++) {
            row.put(source.columns().get(i).name(), batch.column(i).text(0));
        }
        Reject reject = new Reject(
                row.toJson(),
                refusal.getMessage()
                        .replace(sink.database().address() + ": ", "")
                        .replace("\0", "\\0"));
        if (rejected.samples.size() < SAMPLES) {
            rejected.samples.add(new Reject(
                    reject.row().substring(0, Math.min(reject.row().length(), 1000)), reject.reason()));
        }
        @Nullable
        Object[] values = {
            run,
            source.name().toString(),
            targetName.toString(),
            Instant.now().truncatedTo(ChronoUnit.SECONDS).atOffset(ZoneOffset.UTC),
            reject.row(),
            reject.reason(),
            UUID.randomUUID().toString()
        };
        table.write(
                session,
                Feed.of(List.of(Batch.of(columns, Collections.singletonList(values)))),
                new Target.Way(true, way.twoPhase(), true));
    }

    public void check(long rejected, @Nullable SyncException last) {
        long most = requireNonNull(sink.options().getMaxRejects());
        if (rejected > most) {
            throw new SyncException("the target refuses more rows than maxRejects=" + most
                    + (last == null ? "" : "; the last: " + last.getMessage()));
        }
    }

    /** Null if the rows were stored. */
    private @Nullable SyncException attempt(Session session, Target target, Batch batch, Target.Way way)
            throws SQLException {
        Dialect dialect = sink.dialect();
        boolean savepoints = !dialect.lacks(Dialect.Lack.SAVEPOINTS);
        if (savepoints) {
            session.execute(dialect.savepoint(SAVEPOINT));
        }
        SyncException failure;
        try {
            target.write(session, Feed.of(List.of(batch)), way);
            failure = null;
        } catch (SQLException e) {
            failure = sink.database().failure(e);
        } catch (SyncException e) {
            failure = e;
        }
        if (failure != null && !failure.failure().isRefusedRow()) {
            throw failure;
        } else if (savepoints && failure != null) {
            session.execute(dialect.rollbackTo(SAVEPOINT));
        }
        if (savepoints) {
            session.execute(dialect.release(SAVEPOINT));
        }
        return failure;
    }
}
