package io.jdbcsync.transform;

import io.jdbcsync.data.Batch;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Cursor;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.ObjectVector;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Values;
import io.jdbcsync.data.Vector;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Feeds a step that may take only the first rows of a batch, and gives it the rest next. */
record Piecemeal(Feed inner, Supplier<UnaryOperator<Batch>> step) implements Feed {
    /** The weight of computed values at which a batch is cut. */
    static final int BYTES = 4 * Batch.BYTES;

    /** Small values are left out, since a batch's capacity bounds them. */
    static int weight(@Nullable Object value) {
        int weight = Values.weight(value);
        return weight > 256 ? weight : 0;
    }

    /** The values of as many of the first rows as one batch may hold. */
    static Vector firstValues(Batch batch, Column column, IntFunction<@Nullable Object> value) {
        @Nullable Object[] values = new Object[batch.size()];
        int row = 0;
        try {
            for (long weight = 0; row < values.length && weight < BYTES; row++) {
                values[row] = value.apply(row);
                weight += weight(values[row]);
            }
        } catch (SyncException e) {
            throw batch.locate(row, e.at("column " + column.name()));
        }
        return new ObjectVector(column.type(), row, values);
    }

    @Override
    public Cursor<Batch> open() {
        UnaryOperator<Batch> change = step.get();
        Cursor<Batch> source = inner.open();
        Deque<Batch> rest = new ArrayDeque<>();
        return source.through(() -> {
            Batch batch = rest.isEmpty() ? source.next() : rest.pop();
            if (batch == null) {
                return null;
            }
            Batch made = change.apply(batch);
            if (made.size() < batch.size()) {
                rest.push(batch.slice(made.size(), batch.size()));
            }
            return made;
        });
    }

    @Override
    public boolean hasChanges() {
        return inner.hasChanges();
    }
}
