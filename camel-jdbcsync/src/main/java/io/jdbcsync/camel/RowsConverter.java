package io.jdbcsync.camel;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jdbcsync.data.Json;
import io.jdbcsync.data.Rows;
import io.jdbcsync.data.SyncException;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.camel.Converter;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** Lets Camel's own parts take {@link Rows} for a list of maps. Each conversion reads the chunk into memory. */
@Converter(generateLoader = true)
public final class RowsConverter {
    private static final int LONGEST_TEXT = 4 << 20;

    private RowsConverter() {}

    public static List<Map<String, Object>> toList(Rows rows) {
        return rows.toList();
    }

    @Converter
    public static List<Map<String, Object>> toList(Rows rows, @Nullable Exchange exchange) {
        return LentRows.lend(rows, exchange);
    }

    /** A line of JSON for each row. Logging asks for this too, so it is bounded. */
    @Converter
    public static String toString(Rows rows) {
        StringBuilder lines = new StringBuilder();
        for (Map<String, Object> row : rows) {
            if (lines.append(Json.row(row)).append('\n').length() > LONGEST_TEXT) {
                throw new SyncException(
                        "the chunk is longer than " + LONGEST_TEXT + " characters; take it as an InputStream");
            }
        }
        return lines.toString();
    }

    @Converter
    public static Iterator<Map<String, Object>> toIterator(Rows rows) {
        return rows.iterator();
    }

    /** A line of JSON for each row, read as it is needed. */
    @Converter
    @SuppressWarnings("JdkObsolete")
    public static InputStream toInputStream(Rows rows) {
        Iterator<Map<String, Object>> rest = rows.iterator();
        return new java.io.SequenceInputStream(new java.util.Enumeration<InputStream>() {
            @Override
            public boolean hasMoreElements() {
                return rest.hasNext();
            }

            @Override
            public InputStream nextElement() {
                return new ByteArrayInputStream((Json.row(rest.next()) + "\n").getBytes(UTF_8));
            }
        });
    }
}
