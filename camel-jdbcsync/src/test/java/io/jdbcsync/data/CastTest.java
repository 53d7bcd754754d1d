package io.jdbcsync.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CastTest {
    private static Object cast(Object value, Type to) {
        return new Cast(to, null).apply(value);
    }

    private static void refused(Object value, Type to, String why) {
        assertThatThrownBy(() -> cast(value, to))
                .hasMessageContainingAll("does not fit", why)
                .isInstanceOfSatisfying(
                        SyncException.class, e -> assertThat(e.failure()).isEqualTo(Failure.DATA));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "yes | BOOLEAN | 0 | 0 | true",
                "-128.0 | INTEGER | 8 | 0 | -128",
                "99.9 | DECIMAL | 4 | 2 | 99.90",
                "NaN | DECIMAL | 4 | 2 | NaN",
                "0.1 | FLOAT | 0 | 0 | 0.1",
                "-Infinity | DOUBLE | 0 | 0 | -Infinity",
                "😀😀 | TEXT | 2 | 0 | 😀😀",
                "2026-01-31 00:00 | DATE | 0 | 0 | 2026-01-31",
                "0000-00-00 | DATE | 0 | 0 | 0000-00-00",
                "2026-01-31 01:00+02 | TIMESTAMP | 0 | 0 | 2026-01-30T23:00",
                "2026-01-31 01:00+02 | ZONED | 0 | 0 | 2026-01-31T01:00+02:00",
                "1:30 PM | TIME | 0 | 0 | 13:30",
                "A0EEBC999C0B4EF8BB6D6BB9BD380A11 | UUID | 0 | 0 | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
            })
    void textThatFitsIsTaken(String text, Kind kind, int size, int scale, String result) {
        assertThat(cast(text, Type.of(kind, size, scale))).hasToString(result);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "128 | INTEGER | 8 | 0 | out of range",
                "1.5 | INTEGER | 8 | 0 | fraction digits",
                "100 | DECIMAL | 4 | 2 | too many digits",
                "16777217 | FLOAT | 0 | 0 | too many digits",
                "9007199254740993 | DOUBLE | 0 | 0 | too many digits",
                "1e39 | FLOAT | 0 | 0 | out of range",
                "abc | TEXT | 2 | 0 | too long",
                "é | BINARY | 1 | 0 | too long",
                "102 | BITS | 3 | 0 | not a string of bits",
                "2026-01-31 00:01 | DATE | 0 | 0 | time of day would be lost",
                "2026-01-31 00:00:00.1234 | TIMESTAMP | 0 | 3 | fraction digits",
                "25:00:00 | TIME | 0 | 0 | not a time of day",
                "a0ee | UUID | 0 | 0 | not a UUID"
            })
    void textThatWouldBeAlteredIsRefused(String text, Kind kind, int size, int scale, String why) {
        refused(text, Type.of(kind, size, scale), why);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "-1.005 | DECIMAL | 2 | -1.01 | 1",
                "1.500 | DECIMAL | 2 | 1.50 | 0",
                "2026-12-31 23:59:59.5 | TIMESTAMP | 0 | 2027-01-01T00:00 | 1",
                "01:02:03.44 | TIME | 1 | 01:02:03.400 | 1"
            })
    void roundingIsHalfUpAndTold(String text, Kind kind, int scale, String result, int times) {
        AtomicInteger told = new AtomicInteger();
        assertThat(new Cast(Type.of(kind, 9, scale), told::incrementAndGet).apply(text))
                .hasToString(result);
        assertThat(told).hasValue(times);
    }

    @Test
    void anIntegerIsTakenExactlyWhenInRange() {
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            long value = random.nextLong() >> random.nextInt(40, 64);
            boolean unsigned = random.nextBoolean();
            Type to = Type.integer(16).with(Type.Trait.UNSIGNED, unsigned);
            if (value == (unsigned ? (char) value : (short) value)) {
                assertThat(cast(value, to)).isEqualTo((int) value);
            } else {
                refused(value, to, "out of range");
            }
        }
    }

    @Test
    void paddingNeverAltersAValue() {
        refused("a ", Type.text(3).with(Type.Trait.FIXED), "trailing spaces");
        refused(new byte[1], Type.binary(2).with(Type.Trait.FIXED), "padded");
        assertThat(new Cast(Type.text(2), null).apply("a   ", Type.text(4).with(Type.Trait.FIXED)))
                .isEqualTo("a");
        assertThat(cast(5, Type.of(Kind.BITS, 5, 0).with(Type.Trait.FIXED))).isEqualTo("00101");
    }

    @Test
    void bytesAreTextOrAUuidButNoNumber() {
        UUID id = new UUID(1, -2);
        assertThat(cast(cast(id, Type.binary(16)), Type.of(Kind.UUID))).isEqualTo(id);
        assertThat(cast(new byte[] {(byte) 0xc3, (byte) 0xa9}, Type.text(1))).isEqualTo("é");
        refused(new byte[] {(byte) 0xff}, Type.text(0), "not UTF-8");
        refused(new byte[] {'1'}, Type.integer(32), "not a number");
    }
}
