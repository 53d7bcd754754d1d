package io.jdbcsync.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "DATE | 0001-01-01 | 0001-01-01",
                "DATE | 0001-12-31 BC | 0000-12-31",
                "DATE | 12345-06-07 | +12345-06-07",
                "TIME | 23:59:59.000000001 | 23:59:59.000000001",
                "TIMESTAMP | 0044-03-15 12:00:00.5 BC | -0043-03-15T12:00:00.500",
                "INSTANT | 2026-01-31 01:02:03 | 2026-01-31T01:02:03Z",
                "ZONED | 2026-01-31 01:02:03-03:30 | 2026-01-31T01:02:03-03:30",
                "ZONED | 2026-01-31 01:02:03+00:00 | 2026-01-31T01:02:03Z"
            })
    void textAndJavaFormAgree(Kind kind, String text, String iso) {
        Object parsed = Times.parse(kind, text);
        assertThat(parsed).hasToString(iso);
        assertThat(Times.format(kind, (java.time.temporal.Temporal) parsed)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({
        "DATE, 0000-00-00",
        "DATE, 2026-02-30",
        "DATE, infinity",
        "TIMESTAMP, -infinity",
        "TIME, 24:00:00",
        "TIME, 838:59:59",
        "TIME, -01:00:00",
        "DATE, ''"
    })
    void whatJavaCannotHoldStaysText(Kind kind, String text) {
        assertThat(Times.parse(kind, text)).isEqualTo(text);
    }

    @Test
    void anyMomentSurvivesItsText() {
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            OffsetDateTime moment = LocalDate.ofEpochDay(random.nextInt(-2_000_000, 4_000_000))
                    .atTime(LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000_000L)))
                    .atOffset(ZoneOffset.ofTotalSeconds(random.nextInt(-50_000, 50_000)));
            assertThat(Times.parse(Kind.ZONED, Times.format(Kind.ZONED, moment)))
                    .hasToString(moment.toString());
            assertThat(Times.parse(Kind.INSTANT, Times.format(Kind.INSTANT, moment)))
                    .hasToString(moment.withOffsetSameInstant(ZoneOffset.UTC).toString());
            Duration span = Duration.ofNanos(random.nextLong() >> random.nextInt(1, 64));
            assertThat(Times.span(Times.clock(span))).isEqualTo(span);
        }
    }

    @ParameterizedTest
    @CsvSource({"-838:59:59.5, -PT838H59M59.5S", "00:00:00, PT0S", "-00:00:00.001, -PT0.001S", "49:00:00, P2DT1H"})
    void aSpanIsAClockOrAnInterval(String clock, String iso) {
        assertThat(Times.span(clock)).isEqualTo(Times.span(iso)).isEqualTo(Duration.parse(iso));
        assertThat(Times.clock(Duration.parse(iso))).isEqualTo(clock);
    }
}
