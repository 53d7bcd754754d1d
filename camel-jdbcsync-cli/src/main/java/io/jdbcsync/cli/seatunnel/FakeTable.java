package io.jdbcsync.cli.seatunnel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.jdbcsync.data.Batch;
import io.jdbcsync.data.Cast;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Cursor;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Index;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.RowKind;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Type;
import io.jdbcsync.read.TablePlan;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One table of a FakeSource. */
final class FakeTable {
    private static final Pattern OPTIONS = Pattern.compile(
            "schema\\..*|rows|(row|split)\\.num|split\\.read-interval|(string|bytes)\\.length|(array|map)\\.size"
                    + "|(string|tinyint|smallint|int|bigint|float|double)\\.(fake\\.mode|template|min|max)|(date\\.(year|month|day)|time\\.(hour|minute|second))\\.template");

    private final Block options;
    private final Table table;
    private final List<String> typeNames = new ArrayList<>();
    private final @Nullable Batch listed;

    FakeTable(Block block) {
        options = new Block(block.name(), block.line(), block.flat(), block.lines());
        options.settings().keySet().stream()
                .filter(key -> !OPTIONS.matcher(key).matches())
                .findFirst()
                .ifPresent(key -> {
                    throw options.mistake(
                            key,
                            "FakeSource has no option " + key
                                    + Names.suggestion(
                                            key, List.of("schema", "rows", "row.num", "split.num", "string.length")));
                });
        Block schema = block.block("schema").allow("fields", "columns", "primaryKey", "table", "comment");
        List<Column> columns = new ArrayList<>();
        schema.block("fields")
                .settings()
                .forEach((name, type) -> columns.add(column(schema, name, String.valueOf(type))));
        for (Block column : schema.blocks("columns")) {
            Column made = column(
                    column.allow("name", "type", "nullable", "columnLength", "comment"),
                    column.text("name"),
                    column.text("type"));
            Type type = made.type().kind() == Kind.TEXT
                    ? Type.text(Long.parseLong(column.text("columnLength", "0")))
                    : made.type();
            columns.add(new Column(
                    made.name(), type, column.flag("nullable", true), column.text("comment", ""), Column.Fill.WRITER));
        }
        if (columns.isEmpty()) {
            throw block.mistake("schema", "FakeSource needs a schema with fields");
        }
        List<String> path = Names.split(schema.text("table", "fake"), '.');
        List<String> key = schema.block("primaryKey").texts("columnNames");
        TableName name = new TableName("", path.size() > 1 ? path.get(path.size() - 2) : "", path.get(path.size() - 1));
        table = new Table(
                name, columns, key.isEmpty() ? List.of() : List.of(Index.primary(key)), schema.text("comment", ""));
        listed = block.has("rows") ? listed(block.blocks("rows")) : null;
    }

    private Column column(Block block, String name, String type) {
        typeNames.add(type.toLowerCase(Locale.ROOT));
        return Column.of(name, Plugin.type(block, name, type));
    }

    private Batch listed(List<Block> rows) {
        List<@Nullable Object[]> values = new ArrayList<>();
        for (Block row : rows) {
            List<?> fields = row.allow("kind", "fields").list("fields");
            if (fields.size() != table.columns().size()) {
                throw row.mistake(
                        "rows",
                        "a row has " + fields.size() + " fields, and the schema "
                                + table.columns().size());
            }
            try {
                values.add(IntStream.range(0, fields.size())
                        .mapToObj(i -> fields.get(i) == null
                                ? null
                                : value(table.columns().get(i).type(), fields.get(i)))
                        .toArray());
            } catch (SyncException | IllegalArgumentException e) {
                throw row.mistake("rows", String.valueOf(e.getMessage()));
            }
        }
        List<RowKind> kinds = rows.stream()
                .map(row -> TransformPlugin.kind(row, "rows", row.text("kind", "INSERT")))
                .toList();
        return Batch.of(table.columns(), values).withKinds(kinds::get);
    }

    private static Object value(Type type, Object written) {
        return type.kind() == Kind.BINARY
                ? Base64.getDecoder().decode(written.toString())
                : new Cast(type, () -> {}).apply(written);
    }

    private int number(String key, int otherwise) {
        return Integer.parseInt(options.text(key, String.valueOf(otherwise)));
    }

    TablePlan extract(long seed, int readers) {
        int splits = listed != null ? 1 : readers * number("split.num", 1);
        long rows = listed != null ? listed.size() : (long) readers * number("row.num", 5);
        return new TablePlan() {
            @Override
            public String id() {
                return table.name().toString();
            }

            @Override
            public Table table() {
                return table;
            }

            @Override
            public long rows() {
                return rows;
            }

            @Override
            public int chunks() {
                return splits;
            }

            @Override
            public Feed feed(int chunk) {
                return listed != null
                        ? Feed.of(List.of(listed))
                        : () -> random(seed + chunk, rows * chunk / splits, rows * (chunk + 1) / splits);
            }

            @Override
            public String explanation() {
                return "made up";
            }

            /** Random rows are new each time. */
            @Override
            public boolean isIncrement() {
                return listed == null;
            }
        };
    }

    private Cursor<Batch> random(long seed, long from, long to) {
        Random random = new Random(seed);
        AtomicLong next = new AtomicLong(from);
        return () -> {
            List<@Nullable Object[]> rows = new ArrayList<>();
            while (rows.size() < Batch.capacity(typeNames.size()) && next.get() < to) {
                long number = next.incrementAndGet();
                rows.add(IntStream.range(0, typeNames.size())
                        .mapToObj(i -> {
                            Column column = table.columns().get(i);
                            boolean counted = table.primaryKey().contains(column.name())
                                    && (column.type().kind().isNumber()
                                            || column.type().kind() == Kind.TEXT);
                            return new Cast(column.type(), () -> {})
                                    .apply(counted ? number : random(random, column.type(), typeNames.get(i)));
                        })
                        .toArray());
            }
            return rows.isEmpty() ? null : Batch.of(table.columns(), rows);
        };
    }

    private Object random(Random random, Type type, String name) {
        if (options.has(name + ".template")) {
            return pick(random, name + ".template", "");
        }
        return switch (type.kind()) {
            case BOOLEAN -> random.nextBoolean();
            case INTEGER -> {
                long most = Long.parseLong(options.text(name + ".max", String.valueOf((1L << (type.size() - 1)) - 1)));
                yield random.nextLong(
                        Long.parseLong(options.text(name + ".min", "0")), most == Long.MAX_VALUE ? most : most + 1);
            }
            case FLOAT, DOUBLE -> {
                double value = random.nextDouble(
                        Double.parseDouble(options.text(name + ".min", "0")),
                        Double.parseDouble(options.text(name + ".max", "3.4e38")));
                yield type.kind() == Kind.FLOAT ? (Object) (float) value : (Object) value;
            }
            case DECIMAL -> new BigDecimal(new BigInteger(3 * (int) Math.max(type.size(), 1), random), type.scale());
            case BINARY -> letters(random, number("bytes.length", 5)).getBytes(UTF_8);
            case DATE -> date(random);
            case TIME -> time(random);
            case TIMESTAMP, INSTANT, ZONED -> date(random).atTime(time(random));
            case JSON ->
                name.startsWith("array")
                        ? random.ints(number("array.size", 5), 0, 100).boxed().toList()
                        : IntStream.range(0, number("map.size", 5))
                                .boxed()
                                .collect(Collectors.toMap(i -> "k" + i, i -> letters(random, 5)));
            default -> letters(random, number("string.length", 5));
        };
    }

    private LocalDate date(Random random) {
        return LocalDate.of(part(random, "date.year", 2020, 2030), part(random, "date.month", 1, 13), 1)
                .plusDays(part(random, "date.day", 1, 29) - 1);
    }

    private LocalTime time(Random random) {
        return LocalTime.of(
                part(random, "time.hour", 0, 24),
                part(random, "time.minute", 0, 60),
                part(random, "time.second", 0, 60));
    }

    private int part(Random random, String name, int from, int to) {
        return Integer.parseInt(pick(random, name + ".template", String.valueOf(random.nextInt(from, to))));
    }

    private String pick(Random random, String key, String otherwise) {
        List<String> choices = options.texts(key);
        return choices.isEmpty() ? otherwise : choices.get(random.nextInt(choices.size()));
    }

    private static String letters(Random random, int length) {
        return random.ints(length, 'a', 'z' + 1).mapToObj(Character::toString).collect(joining());
    }
}
