package io.jdbcsync.dialect.postgresql;

import static java.util.Objects.requireNonNullElse;

import io.jdbcsync.data.Batch;
import io.jdbcsync.data.Bytes;
import io.jdbcsync.data.Cursor;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Vector;
import io.jdbcsync.dialect.Binding;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.dialect.RawRows;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.dialect.Tsv;
import io.jdbcsync.dialect.Writer;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Writes by COPY, and upserts by COPY into a temporary table. */
class PostgresWriter extends Writer {
    private static final String STAGE = "pg_temp.jdbcsync_merge";
    // The signature, no flags, and no extension.
    private static final byte[] BINARY_HEADER =
            "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(StandardCharsets.ISO_8859_1);
    private static final Pattern PARAMETER = Pattern.compile("parameter \\$(\\d+)");

    private final PostgresDialect server;

    PostgresWriter(PostgresDialect dialect) {
        super(dialect);
        server = dialect;
    }

    private boolean copies(Session session, Load load) throws SQLException {
        // A transaction that has touched a temporary table cannot be prepared.
        boolean stages = load.isIndexed()
                && server.version() >= 10
                && server.hasTemporaryTables()
                && !load.is(Load.Trait.TWO_PHASE);
        // COPY refuses a view, and a table whose policies apply.
        return wantsBulk(load)
                && !load.table().is(Table.Trait.VIEW)
                && !load.table().is(Table.Trait.ROW_SECURITY)
                && PostgresDialect.hasOwnDriver(session)
                && (load.key().isEmpty() || stages);
    }

    @Override
    public String path(Session session, Load load) throws SQLException {
        return copies(session, load) ? "COPY" : super.path(session, load);
    }

    @Override
    public long write(Session session, Load load, Feed rows) throws SQLException {
        if (!copies(session, load)) {
            return batches(session, load, rows);
        }
        noteBulk(load, "COPY");
        String table = dialect.quote(load.table().name());
        if (load.key().isEmpty()) {
            return copy(session, table, load, rows);
        }
        String columns = dialect.quote(load.names());
        boolean distinct = load.is(Load.Trait.DISTINCT);
        session.execute("CREATE TEMP TABLE " + STAGE + " AS SELECT " + columns + " FROM " + table + " WITH NO DATA"
                + (distinct ? "" : "; ALTER TABLE " + STAGE + " ADD jdbcsync_n bigserial"));
        long count = copy(session, STAGE, load, rows);
        // Rows with a NULL in their key repeat nothing. Sorting also makes two chunks take their locks in one order.
        String same = dialect.quote(load.key()) + ", CASE WHEN " + each(load.key(), "%s IS NULL", " OR ")
                + " THEN jdbcsync_n END";
        // Scattered keys are found sooner in the index's order.
        String order = distinct && load.is(Load.Trait.ANY_ORDER) ? " ORDER BY " + dialect.quote(load.key()) : "";
        String select = distinct || !load.caseKeys().isEmpty()
                ? "SELECT " + columns + " FROM " + STAGE + order
                : "SELECT DISTINCT ON (" + same + ") " + columns + " FROM " + STAGE + " ORDER BY " + same
                        + ", jdbcsync_n DESC";
        String upsert = insert(load, select) + onConflict(load);
        try (Statement statement = session.statement(upsert)) {
            long stored = statement.executeLargeUpdate(upsert);
            checkStored(load, stored, distinct && !load.others().isEmpty() ? count : 0);
        }
        session.execute("DROP TABLE " + STAGE);
        return count;
    }

    @Override
    public boolean readsBack() {
        return true;
    }

    @Override
    public @Nullable RawRows rawRows(Session session, Load load) throws SQLException {
        String format = PostgresReader.binaryFormat(load.columns());
        boolean told = load.table().columns(load.key()).stream()
                .allMatch(column -> Set.of(Kind.INTEGER, Kind.TEXT, Kind.UUID)
                        .contains(column.type().kind()));
        return told && !format.isEmpty() && copies(session, load)
                ? new RawRows(format, BINARY_HEADER, PostgresWriter::keyText)
                : null;
    }

    private static String keyText(Type type, byte[] value) {
        ByteBuffer bytes = ByteBuffer.wrap(value);
        return switch (type.kind()) {
            case INTEGER -> new BigInteger(value).toString();
            case UUID -> new UUID(bytes.getLong(), bytes.getLong()).toString();
            default -> new String(value, StandardCharsets.UTF_8);
        };
    }

    private long batches(Session session, Load load, Feed rows) throws SQLException {
        try {
            return super.write(session, load, () -> rows.open().map(batch -> withoutNul(load, batch)));
        } catch (SQLException failure) {
            SQLException e = requireNonNullElse(failure.getNextException(), failure);
            Matcher parameter = PARAMETER.matcher(String.valueOf(e.getMessage()));
            if (!parameter.find() || (!load.key().isEmpty() && !load.isIndexed())) {
                throw e;
            }
            String column = load.names()
                    .get((Integer.parseInt(parameter.group(1)) - 1)
                            % load.columns().size());
            throw Session.reworded(e, "column " + column + ": " + e.getMessage());
        }
    }

    private long copy(Session session, String table, Load load, Feed rows) throws SQLException {
        String columns = dialect.quote(load.names());
        String format = PostgresReader.binaryFormat(load.columns());
        Cursor<Feed.Block> raw = format.isEmpty() ? null : rows.openRaw(format);
        String sql = "COPY " + table + " (" + columns + ") FROM STDIN" + (raw != null ? " (FORMAT binary)" : "");
        try (Cursor<Feed.Block> blocks = raw != null ? raw : text(load, rows)) {
            PGConnection connection = session.connection().unwrap(PGConnection.class);
            session.running(sql, connection::cancelQuery);
            CopyIn copy = connection.getCopyAPI().copyIn(sql);
            long count = 0;
            try {
                for (Feed.Block block = blocks.next(); block != null; block = blocks.next()) {
                    copy.writeToCopy(block.data(), 0, block.length());
                    count += block.rows();
                }
            } catch (RuntimeException e) {
                copy.cancelCopy();
                throw e;
            } catch (SQLException | Error e) { // The driver would make every later call wait for this COPY to end.
                session.abort();
                throw e;
            }
            checkStored(load, copy.endCopy(), count);
            return count;
        }
    }

    private static Cursor<Feed.Block> text(Load load, Feed rows) {
        Tsv tsv = new Tsv("\\\\x");
        return rows.open().map(batch -> {
            Bytes text = tsv.encode(batch);
            if (tsv.sawNul()) {
                withoutNul(load, batch);
            }
            return new Feed.Block(text.array(), text.size(), batch.size());
        });
    }

    /** The server refuses a NUL without saying where it was. */
    private static Batch withoutNul(Load load, Batch batch) {
        for (int i = 0; i < load.columns().size(); i++) {
            Vector values = batch.column(i);
            for (int row = 0; values.type().kind().isText() && row < batch.size(); row++) {
                if (values.get(row) instanceof String text && text.indexOf(0) >= 0) {
                    throw batch.locate(
                            row,
                            new SyncException(
                                    Failure.DATA,
                                    "column " + load.names().get(i)
                                            + ": text cannot hold the character NUL, but bytea can",
                                    null));
                }
            }
        }
        return batch;
    }

    @Override
    public void delete(Session session, Load load, Batch batch) throws SQLException {
        if (load.is(Load.Trait.DISTINCT) && matchedPositions(load).length == 1) {
            deleteTogether(session, load, batch);
        } else {
            super.delete(session, load, batch);
        }
    }

    /** Only the text tells 1.0 from 1.00 and 0 from -0, and some types have no equality at all. */
    @Override
    public String equalTo(Type type, String placeholder) {
        String spelt = exactly("%s") + " = " + exactly(cast(placeholder, type));
        return switch (type.kind()) {
            case BOOLEAN, INTEGER, BINARY, DATE, UUID -> "%s = " + placeholder;
            // As text, an unbounded bpchar loses the trailing spaces that it keeps.
            case TEXT ->
                comparing(type, placeholder)
                        + (type.declaration().equals("bpchar")
                                ? " AND octet_length(%s) = octet_length(" + cast(placeholder, type) + ")"
                                : "");
            case DECIMAL, TIMESTAMP, INSTANT -> "%s = " + cast(placeholder, type) + " AND " + spelt;
            default -> spelt;
        };
    }

    @Override
    protected String exactly(String text) {
        return text + "::text COLLATE \"C\"";
    }

    @Override
    protected String overriding() {
        return server.version() >= 10 ? super.overriding() : "";
    }

    private boolean takesOnConflict(Load load) {
        return load.isIndexed() && server.version() >= 10;
    }

    /** The distributed relatives refuse to set a key, which could only change where its type ignores case. */
    @Override
    protected boolean setsKey(Load load) {
        return super.setsKey(load)
                && load.table().columns(load.key()).stream()
                        .anyMatch(column -> column.type().is(Type.Trait.CASE_BLIND));
    }

    @Override
    protected @Nullable String upsert(Load load, Binding binding) {
        if (takesOnConflict(load)) {
            return insert(load, "VALUES (" + binding.placeholders() + ")") + onConflict(load);
        }
        // With nothing else to set, an update would set the key.
        return load.others().isEmpty()
                ? insert(
                        load,
                        "SELECT " + binding.placeholders() + " WHERE NOT EXISTS (SELECT 1 FROM "
                                + dialect.only(load.table()) + " WHERE " + matchingExactly(load, binding) + ")")
                : null;
    }

    @Override
    protected int[] upsertPositions(Load load) {
        return takesOnConflict(load)
                ? super.upsertPositions(load)
                : IntStream.concat(Arrays.stream(super.upsertPositions(load)), Arrays.stream(matchedPositions(load)))
                        .toArray();
    }

    private String onConflict(Load load) {
        if (!load.caseKeys().isEmpty()) {
            // A cast that fails is the only way for a statement to raise an error in its own words.
            String stored = "ROW("
                    + each(load.caseKeys(), dialect.quote(load.table().name().name()) + ".%s", ", ")
                    + ")::text COLLATE \"C\"";
            String given = "ROW(" + each(load.caseKeys(), "EXCLUDED.%s", ", ") + ")::text COLLATE \"C\"";
            return " ON CONFLICT (" + dialect.quote(load.key()) + ") DO UPDATE SET "
                    + each(load.others().isEmpty() ? load.key() : load.others(), "%s = EXCLUDED.%s", ", ")
                    + " WHERE CASE WHEN " + stored + " = " + given + " THEN true ELSE ('duplicate key: ' || " + given
                    + " || ' would replace ' || " + stored + ")::boolean END";
        }
        return " ON CONFLICT (" + dialect.quote(load.key()) + ") DO "
                + (load.others().isEmpty() ? "NOTHING" : "UPDATE SET " + each(load.others(), "%s = EXCLUDED.%s", ", "));
    }
}
