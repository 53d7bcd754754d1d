package io.jdbcsync.verify;

import static java.util.Objects.requireNonNullElse;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Batch;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.ObjectVector;
import io.jdbcsync.data.Vector;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.write.Mapping;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Asks the target how it would show the source's text in a type of its own, such as inet, so that a spelling is no difference. */
final class Respelling {
    private static final int MOST_VALUES = 500;

    private final Sink sink;
    private final List<Column> targets;
    // Empty for a column that has one spelling.
    private final List<String> expressions;

    Respelling(Sink sink, Mapping mapping) {
        this.sink = sink;
        targets = mapping.columns();
        expressions = targets.stream()
                .map(column -> mapping.source(column.name()).type().isTwinOf(column.type())
                        ? ""
                        : sink.dialect().types().mapping(column.type()).write().respelling())
                .toList();
    }

    Batch apply(Batch batch) {
        List<Vector> columns = new ArrayList<>(batch.columns());
        for (int i = 0; i < columns.size(); i++) {
            Column column = targets.get(i);
            String expression = expressions.get(i);
            if (!expression.isEmpty()) {
                Vector values = columns.get(i);
                List<String> texts = IntStream.range(0, batch.size())
                        .mapToObj(values::get)
                        .filter(String.class::isInstance)
                        .map(String.class::cast)
                        .distinct()
                        .toList();
                Map<Object, String> spelt = new HashMap<>();
                sink.database().run(Database.Role.READ, session -> ask(session, expression, texts, spelt));
                columns.set(
                        i,
                        ObjectVector.of(
                                column.type(),
                                batch.size(),
                                row -> spelt.containsKey(values.get(row))
                                        ? spelt.get(values.get(row))
                                        : values.get(row)));
            }
        }
        return batch.with(columns);
    }

    /** Text that the type refuses stays as it is, and so differs. */
    private void ask(Session session, String expression, List<String> texts, Map<Object, String> spelt)
            throws SQLException {
        try {
            if (!texts.isEmpty() && texts.size() <= MOST_VALUES) {
                session.query(
                        "SELECT " + String.join(", ", Collections.nCopies(texts.size(), expression)),
                        row -> {
                            for (int i = 0; i < texts.size(); i++) {
                                spelt.put(texts.get(i), requireNonNullElse(row.getString(i + 1), texts.get(i)));
                            }
                            return true;
                        },
                        texts.toArray());
                return;
            }
        } catch (SQLException e) {
            if (!sink.dialect().failure(e).isRefusedRow()) {
                throw e;
            }
        }
        if (texts.size() > 1) {
            ask(session, expression, texts.subList(0, texts.size() / 2), spelt);
            ask(session, expression, texts.subList(texts.size() / 2, texts.size()), spelt);
        }
    }
}
