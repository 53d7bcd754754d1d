package io.jdbcsync.camel;

import io.jdbcsync.apply.Debezium;
import io.jdbcsync.data.Message;
import io.jdbcsync.data.Row;
import io.jdbcsync.data.Rows;
import io.jdbcsync.data.Table;
import io.jdbcsync.dialect.Types;
import io.jdbcsync.run.Delivery;
import io.jdbcsync.transform.SqlTransform;
import io.jdbcsync.transform.Steps;
import io.jdbcsync.transform.Transform;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.jspecify.annotations.Nullable;

/**
 * Streaming transforms as one step of a route. Each method answers a longer chain and leaves this one as it is. The
 * created table follows the columns that come out.
 *
 * <pre>{@code .process(rows().filter(row -> !row.isNull("email")).rename("amt", "amount"))}</pre>
 */
public final class RowSteps implements Processor {
    private final List<Transform> transforms;

    RowSteps(List<Transform> transforms) {
        this.transforms = transforms;
    }

    List<Transform> transforms() {
        return transforms;
    }

    private RowSteps then(List<Transform> more) {
        return new RowSteps(Stream.concat(transforms().stream(), more.stream()).toList());
    }

    /** Adds a transform of the project's own making. */
    public RowSteps then(Transform transform) {
        return then(List.of(transform));
    }

    /** Runs a SELECT over the rows, whatever table its FROM names. It may not aggregate, join or sort. */
    public RowSteps sql(String select) {
        return then(new SqlTransform(select));
    }

    public RowSteps filter(Predicate<Row> keep) {
        return then(Steps.filter(keep));
    }

    /** Gives a column new values of its own kind. */
    public RowSteps map(String column, Function<Row, @Nullable Object> value) {
        return then(Steps.compute("", column, null, value));
    }

    /** Adds a column of an SQL type, such as {@code decimal(12,2)}, or replaces the one of its name. */
    public RowSteps add(String column, String type, Function<Row, @Nullable Object> value) {
        return then(Steps.compute("add " + column, column, Types.standard(type), value));
    }

    /** Keeps these columns, in this order. */
    public RowSteps select(String... columns) {
        return then(Steps.select(List.of(columns)));
    }

    public RowSteps drop(String... columns) {
        return then(Steps.drop(List.of(columns)));
    }

    public RowSteps rename(String from, String to) {
        return then(Steps.rename(Map.of(from, to)));
    }

    /** A value that the SQL type cannot hold stops the job. */
    public RowSteps cast(String column, String type) {
        return then(Steps.cast(column, Types.standard(type)));
    }

    public RowSteps replace(String column, String regex, String replacement) {
        return then(Steps.replace(column, Pattern.compile(regex), replacement, false));
    }

    /** Adds a column for each part. The last takes the rest, and a missing part is NULL. */
    public RowSteps split(String column, String regex, String... parts) {
        return then(Steps.split(column, Pattern.compile(regex), List.of(parts)));
    }

    /** Puts stars in place of all but the last {@code kept} characters. */
    public RowSteps mask(String column, int kept) {
        return then(Steps.mask(column, kept));
    }

    @Override
    public void process(Exchange exchange) {
        Object body = exchange.getIn().getBody();
        if (body instanceof Rows rows) {
            LentRows.check(exchange);
            exchange.getIn().setBody(Transform.applyAll(transforms(), rows));
            return;
        }
        Table chunk = exchange.getProperty(JdbcSyncConstants.DELIVERY) instanceof Delivery delivery
                ? delivery.lastShape()
                : null;
        List<Rows> parts = Message.toRows(new Bodies(new Debezium((table, column) -> null)).read(exchange, chunk));
        List<Rows> changed = parts.stream()
                .map(rows -> Transform.applyAll(transforms(), rows))
                .toList();
        exchange.getIn().setBody(changed.size() == 1 ? changed.get(0) : changed);
    }
}
