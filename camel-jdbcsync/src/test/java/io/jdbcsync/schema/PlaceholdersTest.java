package io.jdbcsync.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.Dialects;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlaceholdersTest {
    private static String fill(String dialect, String name, String sql) {
        Table table = Table.of(TableName.of(name), List.of(Column.of("id", Type.text(0))));
        return Placeholders.fillSql(sql.replace("@", "${table_name}"), table, Dialects.named(dialect));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            postgresql | o'x  | FROM @ WHERE t = '@'          | FROM "o'x" WHERE t = 'o''x'
            postgresql | a b  | 'it''s @', "old @", @         | 'it''s a b', "old a b", "a b"
            postgresql | a\\' | '@', E'\\'@'                  | 'a\\''', E'\\'a\\\\'''
            postgresql | "a   | /* it's @ */ @                | /* it's "a */ \"""a"
            postgresql | a*/b | /* @ */ (${field_names})      | /* a__b */ ("id")
            postgresql | o'x  | DO $$ f(@, '@') $$, $t$@$t$   | DO $$ f("o'x", 'o''x') $$, $t$o'x$t$
            mysql      | a\\" | '\\'@', "@", `@`              | '\\'a\\\\"', "a\\\\""\", `a\\"`
            sqlserver  | a]'  | [@], N'@', @                  | [a]]'], N'a]''', [a]]']
            oracle     | a b  | q'[it's @]', @                | q'[it's a b]', "a b"
            """)
    void aPlaceholderBetweenQuotesStaysText(String dialect, String name, String sql, String filled) {
        assertThat(fill(dialect, name, sql)).isEqualTo(filled);
    }

    @Test
    void quotesWithoutAnEscapeRefuseANameThatWouldEndThem() {
        assertThatThrownBy(() -> fill("postgresql", "a$$b", "SELECT $$@$$")).hasMessageContaining("another tag");
        assertThatThrownBy(() -> fill("oracle", "a]'b", "SELECT q'[@]'")).hasMessageContaining("plain quotes");
    }
}
