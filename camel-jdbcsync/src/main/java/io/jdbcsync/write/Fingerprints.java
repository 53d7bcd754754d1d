package io.jdbcsync.write;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.jdbcsync.data.Batch;
import io.jdbcsync.data.ByteVector;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Json;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Lines;
import io.jdbcsync.data.ObjectVector;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Times;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Values;
import io.jdbcsync.data.Vector;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import org.apache.camel.util.json.Jsoner;
import org.jspecify.annotations.Nullable;

/** A hash of each row's key and of all its values, which is the same however a database spells them. */
public final class Fingerprints {
    private static final long KEY_SEED = 0x9e3779b97f4a7c15L;
    private static final long ROW_SEED = 0x2545f4914f6cdd1dL;
    // A double holds a number of so many digits exactly, and so each of these powers.
    private static final int EXACT_DIGITS = 15;
    private static final double[] TENS =
            DoubleStream.iterate(1, power -> power * 10).limit(EXACT_DIGITS + 1).toArray();

    private final int[] key;
    private final Kind[] kinds;
    private final boolean[] padded;
    private final boolean[] signedZeros;

    /** Takes one row's hashes. A row without a key is its own key. */
    public interface Taker {
        void take(Batch batch, int row, long key, long all);
    }

    public Fingerprints(Mapping mapping, int[] key) {
        this.key = key;
        List<Column> columns = mapping.columns();
        kinds = new Kind[columns.size()];
        padded = new boolean[columns.size()];
        signedZeros = new boolean[columns.size()];
        for (int i = 0; i < kinds.length; i++) {
            Type to = columns.get(i).type();
            Type from = mapping.source(columns.get(i).name()).type();
            int position = i;
            // PostgreSQL keeps all that sets two values apart. As keys they are still one, as both zeros are.
            boolean exact = to.isTwinOf(from)
                    && to.family().equals("postgresql")
                    && Arrays.stream(key).noneMatch(part -> part == position);
            boolean asSpelt = exact
                    && (to.kind() == Kind.INTERVAL
                            || (to.size() == 0 && (to.kind() == Kind.DECIMAL || to.kind() == Kind.TEXT)));
            // Between equal types, two spellings of JSON are two values.
            kinds[i] = asSpelt || (to.isTwinOf(from) && to.kind() == Kind.JSON) ? Kind.TEXT : to.kind();
            padded[i] = !asSpelt && to.kind() == Kind.TEXT && (to.is(Type.Trait.FIXED) || from.is(Type.Trait.FIXED));
            signedZeros[i] = exact;
        }
    }

    public void each(Batch batch, Taker taker) {
        ByteVector[] columns = new ByteVector[kinds.length];
        long[] all = new long[batch.size()];
        Arrays.fill(all, ROW_SEED);
        for (int i = 0; i < columns.length; i++) {
            columns[i] = canonical(batch.column(i), i);
            absorb(all, columns[i], i);
        }
        long[] keys = new long[all.length];
        Arrays.fill(keys, KEY_SEED);
        for (int i : key) {
            absorb(keys, columns[i], i);
        }
        for (int row = 0; row < all.length; row++) {
            boolean keyed = key.length > 0;
            for (int i : key) {
                keyed &= !columns[i].isNull(row);
            }
            taker.take(batch, row, keyed ? keys[row] : all[row], all[row]);
        }
    }

    /** The value as it is hashed, by which two rows' columns are told apart. */
    public @Nullable String text(Batch row, int column) {
        ByteVector value = canonical(row.column(column), column);
        return value.isNull(0)
                ? null
                : new String(value.data(), value.start(0), end(value, column, 0) - value.start(0), ISO_8859_1);
    }

    /** Mixes each value's length, or -1 for NULL, and then its bytes into its row's hash, a word at a time where they lie. */
    private void absorb(long[] hashes, ByteVector values, int column) {
        byte[] data = values.data();
        for (int row = 0; row < hashes.length; row++) {
            int at = values.start(row);
            int end = values.isNull(row) ? at - 1 : end(values, column, row);
            long hash = mix(hashes[row] + (end - at));
            for (; end - at >= Long.BYTES; at += Long.BYTES) {
                hash = mix(hash ^ (long) Lines.WORDS.get(data, at));
            }
            hashes[row] = at < end ? mix(hash ^ lastWord(data, at, end)) : hash;
        }
    }

    private static long lastWord(byte[] data, int from, int to) {
        return data.length - from >= Long.BYTES
                ? (long) Lines.WORDS.get(data, from) & ((1L << (Byte.SIZE * (to - from))) - 1)
                : (long) Lines.WORDS.get(Arrays.copyOf(Arrays.copyOfRange(data, from, to), Long.BYTES), 0);
    }

    /** One to one, and each bit of the result depends on all that came in. The factors are MurmurHash3's. */
    private static long mix(long bits) {
        long once = (bits ^ (bits >>> 33)) * 0xff51afd7ed558ccdL;
        long twice = (once ^ (once >>> 33)) * 0xc4ceb9fe1a85ec53L;
        return twice ^ (twice >>> 33);
    }

    /** Where the value ends, less its padding or its fraction's trailing zeros. */
    private int end(ByteVector values, int column, int row) {
        byte[] data = values.data();
        int start = values.start(row);
        int end = values.end(row);
        Kind kind = kinds[column];
        if (padded[column]) {
            while (end > start && data[end - 1] == ' ') {
                end--;
            }
        } else if (end > start
                && data[end - 1] == '0'
                && (kind == Kind.DECIMAL || kind == Kind.TIME || kind == Kind.TIMESTAMP || kind == Kind.INSTANT)) {
            int point = end - 1;
            while (point >= start && data[point] != '.') {
                point--;
            }
            while (point >= start && end > point && (data[end - 1] == '0' || end - 1 == point)) {
                end--;
            }
        }
        return end;
    }

    private ByteVector canonical(Vector values, int column) {
        Kind kind = kinds[column];
        if (kind == Kind.DOUBLE && values instanceof ByteVector texts) {
            byte[] data = new byte[Long.BYTES * texts.size()];
            int[] bounds = new int[2 * texts.size()];
            for (int row = 0; row < texts.size(); row++) {
                bounds[2 * row] = Long.BYTES * row;
                bounds[2 * row + 1] = texts.isNull(row) ? -1 : Long.BYTES * (row + 1);
                Lines.WORDS.set(data, Long.BYTES * row, texts.isNull(row) ? 0 : bits(parse(texts, row), column));
            }
            return new ByteVector(Type.binary(0), texts.size(), data, bounds);
        } else if (!Set.of(Kind.FLOAT, Kind.DOUBLE, Kind.JSON, Kind.INTERVAL, Kind.ZONED)
                .contains(kind)) {
            return values.bytes();
        }
        return ObjectVector.of(Type.binary(0), values.size(), row -> {
                    Object value = values.get(row);
                    if (value instanceof Number number) {
                        byte[] word = new byte[Long.BYTES];
                        Lines.WORDS.set(word, 0, bits(number.doubleValue(), column));
                        return word;
                    }
                    return value == null
                            ? null
                            : spelling(Values.format(kind, value), kind).getBytes(UTF_8);
                })
                .bytes();
    }

    private long bits(double number, int column) {
        return Double.doubleToLongBits(signedZeros[column] ? number : number + 0.0);
    }

    /** A few plain digits are a quotient of two exact numbers, which rounds as the general parser does. */
    private static double parse(ByteVector texts, int row) {
        byte[] data = texts.data();
        int end = texts.end(row);
        boolean negative = texts.start(row) < end && data[texts.start(row)] == '-';
        int start = texts.start(row) + (negative ? 1 : 0);
        boolean plain = start < end && end - start <= EXACT_DIGITS;
        long digits = 0;
        int scale = 0;
        for (int at = start; plain && at < end; at++) {
            if (data[at] == '.' && scale == 0 && at < end - 1) {
                scale = end - 1 - at;
            } else {
                plain = data[at] >= '0' && data[at] <= '9';
                digits = 10 * digits + data[at] - '0';
            }
        }
        return plain
                ? (negative ? -1 : 1) * (digits / TENS[scale])
                : ((Number) requireNonNull(texts.get(row))).doubleValue();
    }

    private static String spelling(String text, Kind kind) {
        try {
            return kind == Kind.JSON
                    ? String.valueOf(sorted(Json.parse(text, "")))
                    : kind == Kind.INTERVAL ? Times.span(text).toString() : text;
        } catch (SyncException | DateTimeException ownSpelling) {
            return text;
        }
    }

    private static @Nullable Object sorted(@Nullable Object json) {
        if (json instanceof Map<?, ?> object) {
            Map<String, @Nullable Object> members = new TreeMap<>();
            object.forEach((name, value) -> members.put(Jsoner.serialize(name), sorted(value)));
            return members;
        } else if (json instanceof List<?> array) {
            return array.stream().map(Fingerprints::sorted).toList();
        }
        return json instanceof BigDecimal number ? number.stripTrailingZeros() : Jsoner.serialize(json);
    }
}
