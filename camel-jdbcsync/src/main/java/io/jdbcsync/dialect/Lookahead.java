package io.jdbcsync.dialect;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The tables that this thread is about to ask the catalog about, so that one query answers for many. None may be altered meanwhile. */
public final class Lookahead implements AutoCloseable {
    /** The label of the column by which a query for several tables tells their rows apart. */
    public static final String TABLE = "jdbcsync_table";

    private static final ThreadLocal<@Nullable Lookahead> CURRENT = new ThreadLocal<>();
    private static final int FEWEST = 4;
    private static final int BLOCK = 200;

    private final @Nullable Lookahead outer = CURRENT.get();
    private final Dialect dialect;
    private final List<TableName> tables;
    private final Map<TableName, Integer> blocks = new HashMap<>();
    private final Map<List<Object>, Optional<Map<String, ? extends List<?>>>> answers = new HashMap<>();
    private int block;

    /** A query for several tables of one schema, with its values. */
    public record Bulk(String query, List<String> values) {}

    public Lookahead(Dialect dialect, List<TableName> tables) {
        this.dialect = dialect;
        this.tables = tables;
        for (int i = 0; tables.size() >= FEWEST && i < tables.size(); i++) {
            blocks.putIfAbsent(tables.get(i), i / BLOCK);
        }
        CURRENT.set(this);
    }

    /**
     * One table's rows.
     *
     * @param query with parameters for the schema and the table
     * @param bulk the same for the tables of these names, if the server has one
     */
    @SuppressWarnings("unchecked") // A query always comes with the same mapper.
    static <T> List<T> query(
            Dialect dialect,
            Session session,
            String query,
            Session.Mapper<T> mapper,
            TableName table,
            Function<List<String>, @Nullable Bulk> bulk)
            throws SQLException {
        Lookahead ahead = CURRENT.get();
        Integer block = ahead == null || !ahead.dialect.equals(dialect) ? null : ahead.blocks.get(table);
        if (ahead != null && block != null) {
            if (block != ahead.block) {
                ahead.answers.clear();
                ahead.block = block;
            }
            Optional<Map<String, ? extends List<?>>> all = ahead.answers.computeIfAbsent(
                    List.of(query, table.schema()),
                    first -> Optional.ofNullable(bulk.apply(ahead.beside(table)))
                            .flatMap(several -> ask(session, several, mapper)));
            if (all.isPresent()) {
                List<?> own = all.get().get(table.name());
                return own == null ? List.of() : (List<T>) own;
            }
        }
        return session.query(query, mapper, table.schema(), table.name());
    }

    private List<String> beside(TableName table) {
        return tables.subList(block * BLOCK, Math.min(tables.size(), (block + 1) * BLOCK)).stream()
                .filter(other -> other.schema().equals(table.schema()))
                .map(TableName::name)
                .distinct()
                .toList();
    }

    /** After a failure each table is asked for alone, so that the one which causes it is named. */
    private static <T> Optional<Map<String, ? extends List<?>>> ask(
            Session session, Bulk bulk, Session.Mapper<T> mapper) {
        try {
            Map<String, List<T>> rows = session
                    .query(
                            bulk.query(),
                            row -> Map.entry(row.getString(TABLE), mapper.map(row)),
                            bulk.values().toArray())
                    .stream()
                    .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
            return Optional.of(rows);
        } catch (SQLException | SyncException e) {
            LoggerFactory.getLogger(Lookahead.class).debug("could not ask for several tables at once", e);
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        CURRENT.set(outer);
    }
}
