package io.jdbcsync.camel;

import io.jdbcsync.apply.Debezium;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Json;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Message;
import io.jdbcsync.data.RowKind;
import io.jdbcsync.data.Rows;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.util.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** Reads plain bodies: maps, JSON, change events, and lists of those or of exchanges. */
record Bodies(Debezium debezium) {
    private static final String KAFKA_KEY = "kafka.KEY";
    private static final String KAFKA_KEY_NOW = "CamelKafkaKey";

    /** @param chunk the table that the body is a piece of, if any */
    List<Message> read(Exchange exchange, @Nullable Table chunk) {
        List<Message> messages = new ArrayList<>();
        read(exchange, exchange.getIn().getBody(), chunk, messages);
        return messages;
    }

    private void read(Exchange exchange, @Nullable Object body, @Nullable Table chunk, List<Message> messages) {
        if (body == null) {
            // A tombstone, which follows a delete.
            return;
        } else if (body instanceof Exchange inner) {
            read(inner, inner.getIn().getBody(), chunk, messages);
        } else if (body instanceof Map<?, ?> event && Debezium.isEvent(event)) {
            if (Debezium.lacksSchema(event)) {
                exchange.setProperty(JdbcSyncConstants.UNTYPED, true);
            }
            messages.addAll(debezium.read(event, key(exchange)));
        } else if (body instanceof Map<?, ?> map) {
            messages.add(plain(exchange, map, chunk));
        } else if (body instanceof Rows rows) {
            boolean untyped = isUntyped(exchange);
            Message.each(rows, row -> messages.add(untyped ? debezium.settle(row) : row));
        } else if (body instanceof Iterable<?> items) {
            items.forEach(item -> read(exchange, item, chunk, messages));
        } else {
            Object json = json(exchange, body);
            if (json != null && !(json instanceof Map) && !(json instanceof List)) {
                throw new SyncException("the producer takes Rows, maps, lists of maps and JSON objects, not "
                        + Values.shown(Kind.TEXT, json.toString()));
            }
            read(exchange, json, chunk, messages);
        }
    }

    /** Whether only the target can tell what the values mean, which a transform on the way could not ask. */
    static boolean isUntyped(Exchange exchange) {
        return exchange.getProperty(JdbcSyncConstants.UNTYPED) != null;
    }

    private static @Nullable Object json(Exchange exchange, Object body) {
        String text = exchange.getContext().getTypeConverter().convertTo(String.class, exchange, body);
        try {
            return text == null || text.isBlank()
                    ? null
                    : Json.parse(text, "the body " + Values.shown(Kind.TEXT, text));
        } catch (SyncException e) {
            throw e.as(Failure.DATA);
        }
    }

    /** The columns of a Kafka record's key, which become the key of a created table. */
    private static List<String> key(Exchange exchange) {
        String key = exchange.getIn().getHeader(KAFKA_KEY_NOW, exchange.getIn().getHeader(KAFKA_KEY), String.class);
        return key != null && key.startsWith("{") && Json.parse(key, "the record's key") instanceof Map<?, ?> json
                ? Debezium.payload(json).keySet().stream().map(String::valueOf).toList()
                : List.of();
    }

    private static Message plain(Exchange exchange, Map<?, ?> row, @Nullable Table chunk) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        row.forEach((name, value) -> values.put(
                String.valueOf(name), row instanceof JsonObject && value != null ? Debezium.plain(value) : value));
        String kind = exchange.getIn()
                .getHeader(JdbcSyncConstants.ROW_KIND, "INSERT", String.class)
                .toUpperCase(Locale.ROOT);
        if (Arrays.stream(RowKind.values()).noneMatch(known -> known.name().equals(kind)) && !kind.equals("UPDATE")) {
            throw new SyncException(
                    JdbcSyncConstants.ROW_KIND + " is one of " + Arrays.toString(RowKind.values()) + ", not " + kind);
        }
        TableName name = new TableName(
                "",
                exchange.getIn().getHeader(JdbcSyncConstants.SCHEMA, "", String.class),
                exchange.getIn().getHeader(JdbcSyncConstants.TABLE, "", String.class));
        return new Message(
                chunk != null ? chunk : Table.of(name, List.of()),
                kind.equals("UPDATE") ? RowKind.UPDATE_AFTER : RowKind.valueOf(kind),
                values);
    }
}
