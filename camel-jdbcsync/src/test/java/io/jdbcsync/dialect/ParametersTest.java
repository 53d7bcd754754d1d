package io.jdbcsync.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParametersTest {
    private final Dialect plain = Dialects.named("postgresql");
    private final Dialect backslashed = Dialects.named("mysql");

    @Test
    void parametersAreListedAndReplacedInOrder() {
        Parameters parameters = new Parameters(plain, "CALL p(?, :größe_2::int, '?', :a);");
        assertThat(parameters.list()).containsExactly("?", ":größe_2", ":a");
        assertThat(parameters.replace(i -> "$" + i)).isEqualTo("CALL p($0, $1::int, '?', $2)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'it''s ? :a'",
                "\"?\"",
                "`:a`",
                "-- ?\n",
                "/* ?\n:a */",
                "$$ ? $$",
                "$x$ $$ ? $x$",
                "a::text",
                "a ?? 'k'",
                "a[i:j]",
                "a := 1"
            })
    void whatOnlyLooksLikeAParameterIsLeftAlone(String text) {
        assertThat(new Parameters(plain, text + " = ?").replace(i -> "#")).isEqualTo(text + " = #");
    }

    @Test
    void aBackslashEscapesAQuoteOnlyWhereTheDatabaseSaysSo() {
        String sql = "'a\\' :x ' :y";
        assertThat(new Parameters(plain, sql).list()).containsExactly(":x", ":y");
        assertThat(new Parameters(backslashed, sql).list()).containsExactly(":y");
    }

    @Test
    void noLiteralHidesOrAddsAParameter() {
        Random random = new Random(1);
        String hard = "'\"`\\?:a-/*$\n;";
        for (int i = 0; i < 2000; i++) {
            String text = random.ints(8, 0, hard.length())
                    .mapToObj(at -> hard.substring(at, at + 1))
                    .collect(Collectors.joining());
            for (Dialect dialect : List.of(plain, backslashed)) {
                String sql = "SELECT :x, " + dialect.text(text) + ", :y";
                assertThat(new Parameters(dialect, sql).list()).as(sql).containsExactly(":x", ":y");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "SELECT 1 ; ; | ~SELECT 1 ~",
                "SELECT 1; -- done | SELECT 1",
                "SELECT '; -- x' | SELECT '; -- x'",
                "begin p(); end; | begin p(); end;",
                "DECLARE a INT; | DECLARE a INT;"
            })
    void aFinalSemicolonGoesUnlessItEndsABlock(String sql, String bare) {
        assertThat(Parameters.bare(sql)).isEqualTo(bare);
    }
}
