package io.jdbcsync.dialect.mysql;

import io.jdbcsync.data.Cast;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Index;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Values;
import io.jdbcsync.dialect.ColumnMapping;
import io.jdbcsync.dialect.Declared;
import io.jdbcsync.dialect.Types;
import io.jdbcsync.options.ZeroDates;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** MySQL's types. Dates and times travel as text, since the drivers would shift them by zone or refuse zero dates. */
class MySqlTypes extends Types {
    private static final Set<String> TWO_CODES =
            Set.of("sjis", "cp932", "ujis", "eucjpms", "big5", "tis620", "armscii8");
    private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");
    private static final Map<String, Integer> BITS =
            Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "integer", 32, "bigint", 64);
    private static final Pattern COLLATION = Pattern.compile(" COLLATE (\\w+)$");
    private static final int KEY_BYTES = 3072;

    private final MySqlDialect server;

    MySqlTypes(MySqlDialect dialect) {
        super(dialect);
        server = dialect;
    }

    @Override
    public Set<String> options() {
        return Set.of("intTypeNarrowing", "zeroDates", "logAddress");
    }

    @Override
    public boolean nullsZeroDates(@Nullable ZeroDates asked) {
        return asked != null
                ? asked == ZeroDates.NULL
                : dialect.driverParameter("zeroDateTimeBehavior").matches(MySqlParameters.TO_NULL);
    }

    @Override
    public String family() {
        return "mysql";
    }

    /** A query's metadata gives no labels for an enum and no true size for computed text, so the kind alone is kept. */
    @Override
    public Type of(String typeName, int jdbcType, long size, int scale) {
        String name = typeName.toLowerCase(Locale.ROOT);
        Type type = meaning(Declared.parse(name));
        return switch (type.kind()) {
            case TEXT ->
                Type.text(name.contains("char") ? size : 0).with(Type.Trait.UNORDERED, !name.equals("varchar"));
            case BINARY -> name.contains("binary") ? Type.binary(size) : of(name.contains("blob") ? "longblob" : name);
            case BOOLEAN -> of(name.equals("bit") ? "bit(" + size + ")" : "tinyint(1)");
            case DECIMAL ->
                name.startsWith("bigint") ? of(name) : Type.decimal(size > 65 || scale > 38 ? 0 : size, scale);
            case TIME, TIMESTAMP, INSTANT ->
                of(name + "(" + (size > (type.kind() == Kind.TIME ? 10 : 19) || scale > 0 ? 6 : 0) + ")");
            default -> type.kind() == Kind.OTHER ? Type.text(0) : of(name);
        };
    }

    @Override
    protected Type meaning(Declared type) {
        String name = type.firstWord();
        boolean unsigned = type.name().contains(" unsigned");
        boolean caseBlind = !type.name().matches(".*(nopad|0900)_bin.*");
        if (name.equals("tinyint")
                && type.size() == 1
                && dialect.options().source().isIntTypeNarrowing()) {
            return Type.of(Kind.BOOLEAN);
        } else if (BITS.containsKey(name)) {
            return unsigned && name.equals("bigint")
                    ? Type.decimal(20, 0)
                    : Type.integer(BITS.get(name)).with(Type.Trait.UNSIGNED, unsigned);
        }
        return switch (name) {
            case "bool", "boolean" -> Type.of(Kind.BOOLEAN);
            case "bit" ->
                type.size() <= 1
                        ? Type.of(Kind.BOOLEAN)
                        : Type.of(Kind.BITS, type.size(), 0).with(Type.Trait.FIXED);
            // A year compares 0 to 99 as if they meant this century or the last.
            case "year" -> Type.integer(16).with(Type.Trait.UNORDERED);
            case "decimal", "numeric" -> Type.decimal(type.sizeOr(10), type.scale());
            case "float" -> Type.of(Kind.FLOAT);
            case "double", "real" -> Type.of(Kind.DOUBLE);
            case "char", "varchar" ->
                Type.text(type.sizeOr(1))
                        .with(Type.Trait.FIXED, name.equals("char"))
                        .with(Type.Trait.CASE_BLIND, caseBlind);
            case "tinytext", "text", "mediumtext", "longtext" -> Type.text(0).with(Type.Trait.CASE_BLIND, caseBlind);
            // They sort by their labels' positions, and compare as text.
            case "enum", "set" ->
                Type.text(Math.max(1, String.join(",", labels(type.text())).length()))
                        .with(Type.Trait.UNORDERED);
            case "tinyblob", "blob", "mediumblob", "longblob" -> Type.binary(0);
            case "geometry",
                    "point",
                    "linestring",
                    "polygon",
                    "multipoint",
                    "multilinestring",
                    "multipolygon",
                    "geometrycollection",
                    "geomcollection" ->
                Type.binary(0).with(Type.Trait.UNORDERED).with(Type.Trait.SPATIAL);
            case "vector" -> Type.binary(0).with(Type.Trait.UNORDERED);
            case "time" -> type.temporal(Kind.TIME, 0).with(Type.Trait.DURATION);
            case "datetime" -> type.temporal(Kind.TIMESTAMP, 0);
            case "timestamp" -> type.temporal(Kind.INSTANT, 0);
            case "inet4", "inet6" -> Type.of(Kind.OTHER, 45, 0);
            default -> super.meaning(type);
        };
    }

    /** Whether it is an enum whose empty text is no label, but the blank that a bad insert leaves. */
    static boolean hasBlank(Type type) {
        return type.declaration().regionMatches(true, 0, "enum", 0, 4)
                && !labels(type.declaration()).contains("");
    }

    private static List<String> labels(String declaration) {
        return LABEL.matcher(declaration)
                .results()
                .map(label -> label.group(1).replace("''", "'").replace("\\\\", "\\"))
                .toList();
    }

    @Override
    public Type home(Type type, boolean key) {
        // MySQL and MariaDB each have types that the other lacks, and each release has its own collations.
        if (server.isMariaDb() && type.declaration().equals("geomcollection")) {
            return of("geometrycollection");
        }
        Matcher collation = COLLATION.matcher(type.declaration());
        boolean foreign = type.declaration().matches(server.isMariaDb() ? "(?s)vector.*" : "uuid|inet.")
                || (collation.find() && !server.hasCollation(collation.group(1)));
        return super.home(foreign ? type.declared("", "") : type, key);
    }

    /** Shares the bytes of the primary key among its columns, and moves the widest other columns off the row until it fits. */
    @Override
    public Table home(Table table) {
        List<Column> columns = new ArrayList<>(super.home(table).columns());
        for (int i = 0; i < columns.size(); i++) {
            Type type = table.columns().get(i).type();
            // Only an integer can count.
            if (columns.get(i).fill() == Column.Fill.IDENTITY
                    && !columns.get(i).nullable()
                    && type.kind() == Kind.DECIMAL
                    && type.scale() == 0
                    && !type.family().equals(family())) {
                columns.set(i, columns.get(i).typed(of(type.size() == 20 ? "bigint unsigned" : "bigint")));
            }
        }
        for (Index key : table.keys().stream()
                .filter(index -> index.role() == Index.Role.PRIMARY)
                .toList()) {
            int[] positions = key.columns().stream().mapToInt(table::position).toArray();
            int[] wide = Arrays.stream(positions)
                    .filter(i -> bytes(columns.get(i)) > 256)
                    .toArray();
            long spare = KEY_BYTES
                    - Arrays.stream(positions)
                            .mapToLong(i -> bytes(columns.get(i)))
                            .filter(bytes -> bytes <= 256)
                            .sum();
            boolean own = Arrays.stream(wide)
                    .allMatch(i -> columns.get(i)
                            .type()
                            .isTwinOf(table.columns().get(i).type()));
            if (!own
                    && Arrays.stream(wide).mapToLong(i -> bytes(columns.get(i))).sum() > spare) {
                Arrays.stream(wide)
                        .filter(i -> bytes(columns.get(i)) > spare / wide.length)
                        .forEach(i -> columns.set(i, resized(columns.get(i), spare / wide.length)));
            }
        }
        Set<String> keys =
                table.keys().stream().flatMap(key -> key.columns().stream()).collect(Collectors.toSet());
        List<Integer> movable = IntStream.range(0, columns.size())
                .filter(i -> bytes(columns.get(i)) > 40
                        && !table.primaryKey().contains(columns.get(i).name())
                        && !columns.get(i)
                                .type()
                                .isTwinOf(table.columns().get(i).type()))
                .boxed()
                .sorted(Comparator.<Integer, Boolean>comparing(
                                i -> keys.contains(columns.get(i).name()))
                        .thenComparing(i -> -bytes(columns.get(i))))
                .toList();
        for (int i : movable) {
            // InnoDB keeps a column of under 256 bytes in its page, and 21 bytes of a longer one.
            boolean pageFull = columns.stream()
                            .mapToLong(column -> bytes(column) > 255 ? 21 : bytes(column) + 1)
                            .sum()
                    > 8000;
            if (columns.stream().mapToLong(column -> bytes(column) + 2).sum() > 65_000
                    || (pageFull && bytes(columns.get(i)) <= 255)) {
                Column moved = resized(columns.get(i), 0);
                columns.set(i, keys.contains(moved.name()) ? moved.typed(exact(moved.type())) : moved);
            }
        }
        return table.with(columns);
    }

    @Override
    protected Type exact(Type type) {
        return type.kind() == Kind.TEXT ? of(type.declaration() + " COLLATE " + server.exactCollation()) : type;
    }

    private Column resized(Column column, long bytes) {
        boolean binary = column.type().kind() == Kind.BINARY;
        return column.typed(of(declare(binary ? Type.binary(bytes) : Type.text(bytes / 4), bytes > 0)));
    }

    private static long bytes(Column column) {
        Type type = column.type();
        if (type.kind() == Kind.TEXT || type.kind() == Kind.BINARY) {
            return type.size() == 0 ? 20 : type.size() * (type.kind() == Kind.TEXT ? 4 : 1);
        }
        return type.kind() == Kind.DECIMAL ? type.size() / 2 + 2 : 8;
    }

    @Override
    protected String declare(Type type, boolean key) {
        String fraction = "(" + Math.min(type.scale(), 6) + ")";
        return switch (type.kind()) {
            case BOOLEAN -> "tinyint(1)";
            case INTEGER ->
                type.signedBits() <= 8 ? "tinyint" : super.declare(type, key).toLowerCase(Locale.ROOT);
            case DECIMAL -> decimal("decimal", type, 65, server.isMariaDb() ? 38 : 30, "decimal(65,30)");
            case FLOAT -> "float";
            case DOUBLE -> "double";
            case BINARY ->
                type.size() > 0 && type.size() <= 16_000
                        ? "varbinary(" + type.size() + ")"
                        : key ? "varbinary(" + KEY_BYTES + ")" : "longblob";
            case DATE -> "date";
            case TIME -> "time" + fraction;
            // TIMESTAMP ends in 2038.
            case TIMESTAMP, INSTANT, ZONED -> "datetime" + fraction;
            case BITS ->
                type.is(Type.Trait.FIXED) && type.size() > 1 && type.size() <= 64
                        ? "bit(" + type.size() + ")"
                        : text(type, key);
            // MySQL's JSON would reorder keys and round numbers.
            case TEXT, INTERVAL, UUID, JSON, XML, OTHER -> text(type, key);
        };
    }

    private String text(Type type, boolean key) {
        long length = type.textLength();
        String name = length > 0 && length <= 16_000
                ? "varchar(" + length + ")"
                : key ? "varchar(" + KEY_BYTES / 4 + ")" : "longtext";
        boolean fixed = type.is(Type.Trait.FIXED) && length > 0 && length <= 255 && !key;
        return (fixed ? "char(" + length + ")" : name) + (key ? " COLLATE " + server.exactCollation() : "");
    }

    @Override
    public ColumnMapping mapping(Type type) {
        ColumnMapping standard = super.mapping(type);
        ColumnMapping text = standard.asText();
        Declared declared = Declared.parse(type.declaration());
        String bits = "CAST(CONV(?, 2, 10) AS UNSIGNED)";
        Consumer<Object> rounding = !declared.text().contains(",")
                ? null
                : value -> dialect.notice(
                        "a column of type " + type + " rounds to " + declared.scale() + " fraction digits");
        return switch (type.kind()) {
            case BOOLEAN ->
                standard.selecting("%s + 0")
                        .loading(declared.name().equals("bit") ? bits : "?")
                        .getting((row, at) -> {
                            Object number = row.getString(at);
                            return number == null ? null : new Cast(type, null).apply(number);
                        });
            // A FLOAT shows only six digits, and the text of the largest one is too large for it.
            case FLOAT ->
                text.selecting("%s * 1e0")
                        .binding((to, at, value) -> to.setDouble(at, finite(value)))
                        .guarding(rounding);
            case DOUBLE ->
                standard.binding((to, at, value) -> to.setDouble(at, finite(value)))
                        .spelling(digits -> Double.toString(Double.parseDouble(digits)))
                        .guarding(rounding);
            case BITS ->
                text.selecting("LPAD(BIN(%s + 0), " + type.size() + ", '0')")
                        .placing(bits)
                        .loading(bits);
            case BINARY -> standard.loading("UNHEX(?)");
            case DATE, TIME, TIMESTAMP, INSTANT ->
                text.selecting(
                                type.is(Type.Trait.ZERO_AS_NULL)
                                        ? "IF(LOCATE('-00', CONCAT(%s)), NULL, CONCAT(%s))"
                                        : "CONCAT(%s)")
                        .spelling(dialect::text);
            // As text, the year 0 would be 2000.
            case INTEGER, DECIMAL ->
                declared.name().equals("year")
                        ? standard.selecting("%s + 0")
                                .loading("? + 0")
                                .refusing(
                                        value -> value instanceof Integer year && year > 0 && year < 100,
                                        "would become a year of four digits")
                        : declared.name().endsWith("zerofill") ? standard.selecting("%s + 0") : standard;
            case UUID, OTHER ->
                text.selecting("CAST(%s AS CHAR)")
                        .respelling(
                                declared.name().startsWith("inet")
                                        ? "CAST(CAST(? AS " + declared.name() + ") AS CHAR)"
                                        : "");
            case TEXT ->
                labelled(encoded(standard, type), declared.firstWord(), Set.copyOf(labels(type.declaration())))
                        .getting(MySqlTypes::wholeText);
            case JSON ->
                server.isMariaDb()
                        ? standard
                        : standard.guarding(new JsonNumbers(dialect)).guardingTwins();
            default -> standard;
        };
    }

    /** Text travels as Unicode, which not every character set survives. */
    private ColumnMapping encoded(ColumnMapping text, Type type) {
        ColumnMapping checked = nonText(type).isEmpty()
                ? text
                : text.selecting("IF(" + nonText(type) + ", (SELECT %s UNION ALL SELECT %s), %s)");
        String charset = type.collation().replaceFirst("_.*", "");
        return !TWO_CODES.contains(charset)
                ? checked
                : checked.guarding(
                                value -> dialect.notice(
                                        charset
                                                + " has two codes for some characters, and the target gets the one that its server prefers"))
                        .guardingTwins();
    }

    /**
     * The condition, with %s for the column, that a value has bytes which its character set lacks; empty if none can. The
     * server would send a question mark for them, so the read is made to fail by a subquery of two rows.
     */
    String nonText(Type type) {
        String sent = "CONVERT(%s USING utf8mb4)";
        // The relatives may run a subquery for every row, asked for or not.
        return type.collation().matches("|(utf|ucs|latin1_|binary).*")
                        || type.is(Type.Trait.UNORDERED)
                        || server.getClass() != MySqlDialect.class
                ? ""
                : "LOCATE('?', " + sent + ") AND CHAR_LENGTH(REPLACE(" + sent
                        + ", '?', '')) < CHAR_LENGTH(REPLACE(%s, '?', ''))";
    }

    /** The server lets half of a surrogate pair pass for UTF-8, and the drivers would replace it. */
    private static @Nullable String wholeText(ResultSet row, int at) throws SQLException {
        String text = row.getString(at);
        return text == null || text.indexOf(0xFFFD) < 0 ? text : Values.decode(ByteBuffer.wrap(row.getBytes(at)));
    }

    private static ColumnMapping labelled(ColumnMapping text, String name, Set<String> labels) {
        return switch (name) {
            case "enum" ->
                text.refusing(
                        value -> !value.equals("") && !labels.contains(value.toString()),
                        "is not one of the enum's labels");
            case "set" ->
                text.refusing(
                        value -> !value.equals("")
                                && !labels.containsAll(List.of(value.toString().split(",", -1))),
                        "is not made of the set's labels");
            default -> text;
        };
    }

    private static double finite(Object value) throws SQLException {
        double number = ((Number) value).doubleValue();
        if (!Double.isFinite(number)) {
            throw new SQLDataException("the target has no such value as " + value, "22003");
        }
        return number;
    }
}
