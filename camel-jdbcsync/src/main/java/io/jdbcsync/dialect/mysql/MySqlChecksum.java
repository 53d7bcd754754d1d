package io.jdbcsync.dialect.mysql;

import static java.util.stream.Collectors.joining;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.Dialect;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hashes each row's values as fields of one line. Quoting them would cost as much again. */
final class MySqlChecksum {
    private MySqlChecksum() {}

    /** Null if a column is a geometry or a vector, which not every release takes for bytes. */
    static @Nullable String select(Dialect dialect, List<Column> columns) {
        if (columns.stream()
                .anyMatch(column ->
                        column.type().kind() == Kind.BINARY && column.type().is(Type.Trait.UNORDERED))) {
            return null;
        }
        // CONCAT_WS leaves NULLs out, so an empty field ends each column. A binary comma keeps all bytes as they are.
        String line = columns.stream()
                .map(column -> ", " + fields(dialect, column) + ", ''")
                .collect(joining("", "CONCAT_WS(CAST(',' AS BINARY)", ")"));
        return "SELECT COUNT(*), SUM(CAST(CONV(LEFT(SHA2(" + line + ", 256), 15), 16, 10) AS UNSIGNED))";
    }

    /** The first is never empty, and has no comma. */
    private static String fields(Dialect dialect, Column column) {
        Type type = column.type();
        String name = dialect.quote(column.name());
        if (type.textLength() == 0 || type.size() > 65_535) {
            // A longer line than max_allowed_packet would become NULL.
            return "SHA2(" + name + ", 256)";
        }
        return switch (type.kind()) {
            case BOOLEAN, INTEGER, DECIMAL, DOUBLE -> name;
            // It shows only six digits.
            case FLOAT -> name + " * 1e0";
            case DATE, TIME, TIMESTAMP, INSTANT ->
                type.is(Type.Trait.ZERO_AS_NULL) ? dialect.reader().select(List.of(column)) : name;
            default -> "LENGTH(" + name + "), " + name;
        };
    }
}
