package io.jdbcsync.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpellingTest {
    @Test
    void truthsAreReadInAnyCase() {
        assertThat(List.of("1", " TRUE ", "t", "Yes", "y", "on")).allMatch(Spelling::truth);
        assertThat(List.of("0", "False", "f", "NO", "n", "off")).noneMatch(Spelling::truth);
        assertThatThrownBy(() -> Spelling.truth("2")).hasMessage("it is neither true nor false");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "1,234.5 | 1234.5",
                "1.234,5 | 1234.5",
                "1 234,5 | 1234.5",
                "1'234,5 | 1234.5",
                "0,123 | 0.123",
                "1234,567 | 1234.567",
                "1,234,567 | 1234567",
                "−1,5 | -1.5",
                "+1e3 | 1000"
            })
    void numbersAreReadAsPeopleWriteThem(String text, BigDecimal number) {
        assertThat(Spelling.number(text)).isEqualByComparingTo(number);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "1,234 | could be a decimal point",
                "1,23,4 | not a number",
                "12 kg | not a number",
                "~~ | not a number",
                "1e200001 | exponent"
            })
    void anUnclearNumberIsRefused(String text, String why) {
        assertThatThrownBy(() -> Spelling.number(text)).hasMessageContaining(why);
    }

    @Test
    void anyDateIsReadInEachClearSpelling() {
        Random random = new Random(1);
        for (String pattern :
                List.of("uuuuMMdd", "uuuu-MM-dd", "uuuu/M/d", "d.M.uuuu", "MMMM d, uuuu", "dd-MMM-uuuu", "uuuu年M月d日")) {
            DateTimeFormatter format = DateTimeFormatter.ofPattern(pattern, java.util.Locale.US);
            random.ints(300, -300_000, 2_000_000)
                    .mapToObj(LocalDate::ofEpochDay)
                    .forEach(date ->
                            assertThat(Spelling.moment(format.format(date))).isEqualTo(date));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "1/31/2026 | 2026-01-31",
                "31/1/2026 | 2026-01-31",
                "2/2/2026 12:05 am | 2026-02-02T00:05",
                "2026-01-31 12:05 PM | 2026-01-31T12:05",
                "2026-01-31 13:05 PM | 2026-01-31T13:05",
                "2026-01-31T1:02:03,5 UTC | 2026-01-31T01:02:03.500Z",
                "2026-01-31 01:02+0530 | 2026-01-31T01:02+05:30"
            })
    void momentsKeepTheirTimeAndZone(String text, String iso) {
        assertThat(Spelling.moment(text)).hasToString(iso);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "1/2/2026 | either way round",
                "31.1.26 | not written in full",
                "1 Anf 2026 | not a month",
                "2026-02-30 | Invalid date",
                "today | not a date",
                "2026-01-31 noon | not a time of day"
            })
    void anUnclearMomentIsRefused(String text, String why) {
        assertThatThrownBy(() -> Spelling.moment(text)).hasMessageContaining(why);
    }

    @ParameterizedTest
    @ValueSource(strings = {"13:00 AM", "24:00 PM", "99:00 pm"})
    void anImpossibleHourIsNotWrappedRound(String text) {
        assertThatThrownBy(() -> Spelling.time(text)).hasMessage("it is not a time of day");
    }
}
