package io.jdbcsync.dialect.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jdbcsync.dialect.Declared;
import io.jdbcsync.dialect.LogEvent;
import java.time.LocalDate;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A column as the catalog has it. By default the log tells no name, sign, label or character set.
 *
 * @param characters decodes its text
 * @param labels an enum's or set's, with null for one that is not known
 */
record LoggedColumn(Declared declared, boolean zeroAsNull, Cell characters, List<byte @Nullable []> labels) {
    private static final int DAY = 86_400;

    /** Null if the log's type is not this column's. */
    @Nullable
    Cell cell(LoggedType type, CellText out) {
        String name = declared.firstWord();
        if (!name.matches(names(type.code()))) {
            return null;
        }
        boolean unsigned = declared.name().contains(" unsigned");
        return switch (type.code()) {
            case LoggedType.TINY, LoggedType.SHORT, LoggedType.MEDIUM, LoggedType.INT, LoggedType.BIG -> {
                int spare = unsigned ? 0 : 64 - 8 * type.size();
                yield (data, at, length) -> out.integer(ByteCursor.little(data, at, length) << spare >> spare, unsigned)
                        .take();
            }
            case LoggedType.DECIMAL ->
                (data, at, length) -> out.decimal(data, at, type.detail() >> 8, type.detail() & 0xff)
                        .take();
            case LoggedType.FLOAT ->
                (data, at, length) -> out.add(
                                CellText.shortest(Float.intBitsToFloat((int) ByteCursor.little(data, at, 4))))
                        .take();
            case LoggedType.DOUBLE -> doubles(out);
            case LoggedType.BIT ->
                (data, at, length) -> {
                    long bits = ByteCursor.big(data, at, length);
                    for (int i = type.detail() - 1; i >= 0; i--) {
                        out.add('0' + (int) ((bits >> i) & 1));
                    }
                    return out.take();
                };
            case LoggedType.YEAR ->
                (data, at, length) -> out.digits(
                                data[at] == 0 ? 0 : (1900 + (data[at] & 0xff)) % (declared.size() == 2 ? 100 : 10_000),
                                1)
                        .take();
            case LoggedType.DATE, LoggedType.TIME, LoggedType.DATETIME, LoggedType.TIMESTAMP -> temporal(type, out);
            case LoggedType.ENUM -> (data, at, length) -> label(ByteCursor.little(data, at, length) - 1);
            case LoggedType.SET -> (data, at, length) -> members(ByteCursor.little(data, at, length), out);
            case LoggedType.JSON -> (data, at, length) -> new BinaryJson(data, out).text(at, length);
            case LoggedType.CHAR -> fixed(name, type.detail(), out);
            case LoggedType.COMPRESSED_BLOB, LoggedType.COMPRESSED_VARCHAR ->
                (data, at, length) -> {
                    if (length == 0 || data[at] == 0) {
                        return characters.text(data, at + Math.min(length, 1), Math.max(length - 1, 0));
                    }
                    byte[] full = new ByteCursor().over(data, at, at + length).inflated();
                    return characters.text(full, 0, full.length);
                };
            default -> characters;
        };
    }

    private static String names(int code) {
        return switch (code) {
            case LoggedType.TINY -> "tinyint";
            case LoggedType.SHORT -> "smallint";
            case LoggedType.MEDIUM -> "mediumint";
            case LoggedType.INT -> "int";
            case LoggedType.BIG -> "bigint";
            case LoggedType.DECIMAL -> "decimal";
            case LoggedType.FLOAT -> "float";
            case LoggedType.DOUBLE -> "double";
            case LoggedType.BIT -> "bit";
            case LoggedType.YEAR -> "year";
            case LoggedType.DATE -> "date";
            case LoggedType.TIME -> "time";
            case LoggedType.DATETIME -> "datetime";
            case LoggedType.TIMESTAMP -> "timestamp";
            case LoggedType.ENUM -> "enum";
            case LoggedType.SET -> "set";
            case LoggedType.JSON -> "json";
            case LoggedType.VECTOR -> "vector";
            case LoggedType.CHAR -> "char|binary|uuid|inet[46]";
            case LoggedType.VARCHAR, LoggedType.COMPRESSED_VARCHAR -> "varchar|varbinary|vector";
            case LoggedType.BLOB, LoggedType.COMPRESSED_BLOB -> "(tiny|medium|long)?(text|blob)";
            case LoggedType.GEOMETRY -> "geom\\w*|(multi)?(point|linestring|polygon)";
            default -> "";
        };
    }

    /** Whether any type of the log can be a column of this declaration. */
    static boolean isKnown(Declared declared) {
        return IntStream.range(0, 256).anyMatch(code -> declared.firstWord().matches(names(code)));
    }

    private Cell doubles(CellText out) {
        long width = declared.name().endsWith("zerofill") ? declared.sizeOr(22) : 0;
        return (data, at, length) -> {
            double value = Double.longBitsToDouble(ByteCursor.little(data, at, 8));
            String text = declared.size() < 0 ? CellText.shortest(value) : CellText.fixed(value, declared.scale());
            return out.add("0".repeat((int) Math.max(0, width - text.length())))
                    .add(text)
                    .take();
        };
    }

    private Cell temporal(LoggedType type, CellText out) {
        int scale = type.detail();
        int tail = (scale + 1) / 2;
        return switch (type.code()) {
            case LoggedType.DATE ->
                (data, at, length) -> {
                    long date = ByteCursor.little(data, at, 3);
                    return isNull((date >> 5) & 15, date & 31)
                            ? null
                            : out.date(date >> 9, (date >> 5) & 15, date & 31).take();
                };
            case LoggedType.TIME ->
                (data, at, length) -> {
                    // With its fraction it is one signed number.
                    long signed = ByteCursor.big(data, at, length) - (1L << (8 * length - 1));
                    long time = Math.abs(signed);
                    return (signed < 0 ? out.add('-') : out)
                            .packedClock(time >> (8 * tail))
                            .fraction(time & ((1L << (8 * tail)) - 1), scale)
                            .take();
                };
            case LoggedType.DATETIME ->
                (data, at, length) -> {
                    long packed = ByteCursor.big(data, at, 5) - (1L << 39);
                    return isNull((packed >> 22) % 13, (packed >> 17) & 31)
                            ? null
                            : out.packedDate(packed)
                                    .add(' ')
                                    .packedClock(packed & 0x1ffff)
                                    .fraction(ByteCursor.big(data, at + 5, tail), scale)
                                    .take();
                };
            default ->
                (data, at, length) -> {
                    long seconds = ByteCursor.big(data, at, 4);
                    long fraction = ByteCursor.big(data, at + 4, tail);
                    if (seconds != 0 || fraction != 0) {
                        LocalDate day = LocalDate.ofEpochDay(seconds / DAY);
                        out.date(day.getYear(), day.getMonthValue(), day.getDayOfMonth());
                    } else if (zeroAsNull) {
                        return null;
                    } else {
                        out.date(0, 0, 0);
                    }
                    return out.add(' ')
                            .clock(seconds % DAY / 3600, seconds / 60 % 60, seconds % 60)
                            .fraction(fraction, scale)
                            .take();
                };
        };
    }

    private boolean isNull(long month, long day) {
        return zeroAsNull && (month == 0 || day == 0);
    }

    /** An enum's number 0 is the blank that a bad insert leaves. */
    private byte[] label(long index) {
        byte[] label = index < 0 ? new byte[0] : index < labels.size() ? labels.get((int) index) : null;
        return label == null ? LogEvent.MISSING : label;
    }

    private byte[] members(long bits, CellText out) {
        boolean begun = false;
        for (long rest = bits; rest != 0; rest &= rest - 1) {
            byte[] label = label(Long.numberOfTrailingZeros(rest));
            if (label == LogEvent.MISSING) {
                out.take();
                return label;
            }
            if (begun) {
                out.add(',');
            }
            for (byte part : label) {
                out.add(part);
                begun = true;
            }
        }
        return out.take();
    }

    /** The log leaves out the padding: spaces, as a read does, and zero bytes, which a read keeps. */
    private Cell fixed(String name, int width, CellText out) {
        if (name.equals("char")) {
            return characters;
        }
        return (data, at, length) -> {
            byte[] whole = new byte[Math.max(width, length)];
            System.arraycopy(data, at, whole, 0, length);
            return switch (name) {
                case "uuid" ->
                    new UUID(ByteCursor.big(whole, 0, 8), ByteCursor.big(whole, 8, 8))
                            .toString()
                            .getBytes(UTF_8);
                case "inet4" -> out.inet4(whole, 0).take();
                case "inet6" -> out.inet6(whole).take();
                default -> whole;
            };
        };
    }
}
