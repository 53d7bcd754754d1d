package io.jdbcsync.dialect.sqlserver;

import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Values;
import io.jdbcsync.dialect.ColumnMapping;
import io.jdbcsync.dialect.Declared;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Types;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;

/** SQL Server's types. Times travel as text, since the driver's calendar is Julian before 1582. */
class SqlServerTypes extends Types {
    // A plain cast keeps six digits of a float, two decimals of money, and no seconds of a datetime.
    private static final String VARIANT = """
            CASE CAST(SQL_VARIANT_PROPERTY(%s, 'BaseType') AS varchar(20)) \
            WHEN 'float' THEN CONVERT(nvarchar(max), CAST(%s AS float), 3) \
            WHEN 'real' THEN CONVERT(nvarchar(max), CAST(%s AS float), 3) \
            WHEN 'money' THEN CAST(CAST(%s AS decimal(19,4)) AS nvarchar(max)) \
            WHEN 'smallmoney' THEN CAST(CAST(%s AS decimal(10,4)) AS nvarchar(max)) \
            WHEN 'datetime' THEN CONVERT(nvarchar(max), CAST(%s AS datetime), 121) \
            WHEN 'binary' THEN CONVERT(nvarchar(max), CAST(%s AS varbinary(8000)), 1) \
            WHEN 'varbinary' THEN CONVERT(nvarchar(max), CAST(%s AS varbinary(8000)), 1) \
            ELSE CAST(%s AS nvarchar(max)) END""";

    SqlServerTypes(Dialect dialect) {
        super(dialect);
    }

    @Override
    public Type of(String typeName, int jdbcType, long size, int scale) {
        String name = typeName.replaceFirst("(\\(\\))? identity$", "");
        return of(
                switch (name) {
                    case "char", "nchar", "binary", "varchar", "nvarchar", "varbinary" ->
                        name + "(" + (size < 1 || size > 8000 ? "max" : size) + ")";
                    case "decimal", "numeric" -> name + "(" + size + "," + scale + ")";
                    case "time", "datetime2", "datetimeoffset" -> name + "(" + scale + ")";
                    // A rowversion cannot be written, so its copy is plain bytes.
                    case "timestamp", "rowversion" -> "binary(8)";
                    default -> name;
                });
    }

    @Override
    protected Type meaning(Declared type) {
        String name = type.firstWord();
        boolean large = type.text().contains("(max)");
        return switch (name) {
            case "bit" -> Type.of(Kind.BOOLEAN);
            case "tinyint" -> Type.integer(8).with(Type.Trait.UNSIGNED);
            case "money" -> Type.decimal(19, 4);
            case "smallmoney" -> Type.decimal(10, 4);
            case "float" -> Type.of(Kind.DOUBLE);
            case "char", "nchar", "varchar", "nvarchar" ->
                Type.text(type.size())
                        .with(Type.Trait.FIXED, !name.contains("var"))
                        .with(Type.Trait.UNORDERED, large)
                        .with(Type.Trait.CASE_BLIND, !type.text().contains("_BIN2"));
            case "sysname" -> Type.text(128).with(Type.Trait.CASE_BLIND);
            case "text", "ntext" -> Type.text(0).with(Type.Trait.UNORDERED);
            case "varbinary" -> Type.binary(type.size()).with(Type.Trait.UNORDERED, large);
            case "image", "geometry", "geography", "hierarchyid" ->
                Type.binary(0).with(Type.Trait.UNORDERED);
            case "uniqueidentifier" -> Type.of(Kind.UUID);
            case "time" -> type.temporal(Kind.TIME, 7);
            case "datetime2" -> type.temporal(Kind.TIMESTAMP, 7);
            case "datetime" -> Type.of(Kind.TIMESTAMP, 0, 3);
            case "smalldatetime" -> Type.of(Kind.TIMESTAMP, 0, 0);
            case "datetimeoffset" -> type.temporal(Kind.ZONED, 7);
            default -> super.meaning(type);
        };
    }

    @Override
    protected String declare(Type type, boolean key) {
        String fraction = "(" + Math.min(type.scale(), 7) + ")";
        // A character may take two UTF-16 units, and a key 900 bytes.
        long units = key && (type.textLength() == 0 || type.textLength() > 225) ? 450 : 2 * type.textLength();
        return switch (type.kind()) {
            case BOOLEAN -> "bit";
            case INTEGER, DECIMAL, FLOAT, DATE -> super.declare(type, key).toLowerCase(Locale.ROOT);
            case DOUBLE -> "float";
            case BINARY ->
                "varbinary(" + (type.size() > 0 && type.size() <= 8000 ? type.size() : key ? "900" : "max") + ")";
            case UUID -> "uniqueidentifier";
            case TIME -> type.is(Type.Trait.DURATION) ? "varchar(20)" : "time" + fraction;
            case TIMESTAMP -> "datetime2" + fraction;
            case INSTANT, ZONED -> "datetimeoffset" + fraction;
            case TEXT, BITS, INTERVAL, JSON, XML, OTHER ->
                "nvarchar(" + (units > 0 && units <= 4000 ? units : "max") + ")"
                        + (key ? " COLLATE Latin1_General_100_BIN2" : "");
        };
    }

    @Override
    public ColumnMapping mapping(Type type) {
        ColumnMapping standard = super.mapping(type);
        ColumnMapping cast = standard.spelling(
                value -> "CAST(" + dialect.text(iso(type, value)) + " AS " + type.declaration() + ")");
        ColumnMapping text = cast.asText();
        ColumnMapping dated =
                text.binding((to, at, value) -> to.setString(at, iso(type, Values.format(type.kind(), value))));
        String name = Declared.parse(type.declaration()).firstWord();
        return switch (type.kind()) {
            case INTEGER, DECIMAL -> standard;
            case DOUBLE ->
                standard.spelling(
                        digits -> Double.toString(Double.parseDouble(digits)).replaceFirst("^[^E]*$", "$0E0"));
            // The server would store a question mark, and the driver's metadata does not tell the code page.
            // A national literal would make a varchar compare by other rules than it sorts by.
            case TEXT ->
                !name.matches("(var)?char|text")
                        ? standard
                        : standard.refusing(
                                        value -> value.toString().chars().anyMatch(c -> c > 127),
                                        "is not ASCII, and may not fit the column's code page; nvarchar would hold it")
                                .spelling(value -> name.equals("text")
                                        ? dialect.text(value)
                                        : narrow(type, "(" + dialect.text(value) + ")"));
            case DATE -> text.selecting("CONVERT(varchar(10), %s, 23)");
            case TIME -> text.selecting("CONVERT(varchar(16), %s, 121)");
            case TIMESTAMP ->
                (name.equals("smalldatetime")
                                ? dated.refusing(
                                        value -> value instanceof LocalDateTime time && time.getSecond() != 0,
                                        "has seconds, which a smalldatetime drops")
                                : dated.guarding(
                                        name.equals("datetime")
                                                ? value ->
                                                        dialect.notice("a datetime column rounds to 1/300 of a second")
                                                : null))
                        .selecting("CONVERT(varchar(27), %s, 121)");
            case ZONED -> dated.selecting("STUFF(CONVERT(varchar(34), CAST(%s AS datetimeoffset(7)), 121), 28, 1, '')");
            case XML, OTHER -> text.selecting(name.equals("sql_variant") ? VARIANT : "CAST(%s AS nvarchar(max))");
            case BINARY ->
                standard.selecting(type.is(Type.Trait.UNORDERED) ? "CAST(%s AS varbinary(max))" : "%s")
                        .spelling(hex ->
                                "0x" + HexFormat.of().formatHex(HexFormat.of().parseHex(hex)));
            default -> cast;
        };
    }

    /** A national value in the code page of a column. */
    static String narrow(Type type, String value) {
        return "CAST(" + value + type.declaration().replaceFirst("^\\S+", "") + " AS varchar(8000))";
    }

    /** Only with a T is a datetime read the same under every language. */
    static String iso(Type type, String text) {
        return type.kind().isTimestamp()
                ? text.replaceFirst(" ", "T").replaceFirst("(\\.\\d*?[1-9])0+$|\\.0+$", "$1")
                : text;
    }
}
