package io.jdbcsync.camel;

import io.jdbcsync.data.Rows;
import io.jdbcsync.data.SyncException;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * The copy of a chunk that a bean was given. The chunk itself is read afresh for each pass, so edits to the copy would be lost.
 *
 * @param hash of the copy as it was handed out
 */
record LentRows(Rows rows, List<Map<String, Object>> copy, int hash) {
    private static final String PROPERTY = "CamelJdbcSyncLentRows";

    static List<Map<String, Object>> lend(Rows rows, @Nullable Exchange exchange) {
        List<Map<String, Object>> copy = rows.toList();
        if (exchange != null) {
            check(exchange);
            exchange.setProperty(PROPERTY, new LentRows(rows, copy, copy.hashCode()));
        }
        return copy;
    }

    static void check(Exchange exchange) {
        if (exchange.getProperty(PROPERTY) instanceof LentRows lent
                && lent.rows().equals(exchange.getIn().getBody())
                && lent.copy().hashCode() != lent.hash()) {
            throw new SyncException(
                    "a bean or processor has changed a list of the chunk's rows, which is only a copy; return that list or set it as the body, or use rows().map");
        }
    }
}
