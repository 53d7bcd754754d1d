package io.jdbcsync.dialect.postgresql;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Hashes values as they are stored, at half the cost of spelling each row as text. The server's own hashes of bigint,
 * numeric, floats and times will not do: they drop a sign, or fold 64 bits into 32.
 */
final class PostgresChecksum {
    // The value, and a number that sets its column apart. An integer goes in as the seed, which counts whole.
    private static final String INTEGER = "hashint4extended(%2$s, %1$s)";
    private static final String TEXT = "hashtextextended(%1$s::text COLLATE \"C\", %2$s)";
    private static final Map<String, String> HASHES = Map.of(
            "boolean", "hashint4extended(%2$s, %1$s::int)",
            "smallint", INTEGER,
            "integer", INTEGER,
            "bigint", INTEGER,
            "uuid", "uuid_hash_extended(%1$s, %2$s)",
            "text", TEXT,
            "character varying", TEXT,
            "character", TEXT);
    // What gives a value's binary form.
    private static final Map<String, String> SENDERS = Map.of(
            "bytea", "",
            "numeric", "numeric_send",
            "real", "float4send",
            "double precision", "float8send",
            "date", "date_send",
            "time without time zone", "time_send",
            "timestamp without time zone", "timestamp_send",
            "timestamp with time zone", "timestamptz_send");

    private PostgresChecksum() {}

    static String select(PostgresDialect dialect, List<Column> columns) {
        // The same bytes are other text in another encoding.
        return "SELECT count(*), sum(" + hash(dialect, columns)
                + ") + count(*)::numeric * hashtext(getdatabaseencoding()::text COLLATE \"C\")";
    }

    private static String hash(PostgresDialect dialect, List<Column> columns) {
        if (dialect.version() < 11) {
            return "('x' || left(md5(ROW(" + dialect.quote(Column.names(columns)) + ")::text), 16))::bit(64)::bigint";
        }
        List<String> hashes = new ArrayList<>();
        List<String> binaries = new ArrayList<>();
        List<String> others = new ArrayList<>();
        for (Column column : columns) {
            String name = dialect.quote(column.name());
            String type = column.type().is(Type.Trait.LOCAL)
                    ? ""
                    : column.type().declaration().replaceFirst("\\([-\\d,]+\\)", "");
            if (HASHES.containsKey(type)) {
                hashes.add("coalesce(" + HASHES.get(type).formatted(name, hashes.size() + 1) + ", 0)");
            } else if (SENDERS.containsKey(type)) {
                binaries.add(SENDERS.get(type) + "(" + name + ")");
            } else {
                others.add(name);
            }
        }
        if (!binaries.isEmpty()) {
            hashes.add("hash_array_extended(ARRAY[" + String.join(", ", binaries) + "], " + (hashes.size() + 1) + ")");
        }
        if (!others.isEmpty() || columns.isEmpty()) {
            hashes.add(TEXT.formatted("ROW(" + String.join(", ", others) + ")", hashes.size() + 1));
        }
        // Hashed once more, so that two rows cannot swap a value unseen.
        return "hashint4extended(0, " + String.join(" # ", hashes) + ")";
    }
}
