package io.jdbcsync.transform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.dialect.Statements;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LargeSqlTest {
    private static String query(String before, String after, int times) {
        return "SELECT id FROM t WHERE " + before.repeat(times) + "id" + after.repeat(times) + " > 0";
    }

    @ParameterizedTest
    @CsvSource({
        "'id = 0 OR ', '', 5000, operators",
        "'', +1, 20000, operators",
        "'NOT ', '', 20000, operators",
        "'', [1], 20000, operators",
        "(, ), 5000, levels",
        "'CASE WHEN a THEN ', ' END', 4000, levels",
        "'id = 0 OR ', '', 20000, characters"
    })
    void pastALimitATransformIsRefusedAndAQueryIsNotParsed(String before, String after, int times, String limit) {
        String sql = query(before, after, times);
        assertThatThrownBy(() -> new SqlTransform(sql))
                .isInstanceOf(SyncException.class)
                .hasMessageContaining(limit);
        assertThat(Statements.selection(sql)).isEmpty();
        assertThat(Statements.tables(sql)).contains("t");
    }

    @ParameterizedTest
    @CsvSource({
        "'id = 0 OR ', '', 1000",
        "'', +1, 1000",
        "'NOT NOT ', '', 500",
        "(, ), 60",
        "abs(, ), 60",
        "'CASE WHEN id > 0 THEN ', ' END', 60",
        "'name = ''(('' OR ', '', 100"
    })
    void atALimitATransformRuns(String before, String after, int times) {
        Db source = Db.h2().numbered(3, true);
        assertThat(Jobs.run(JdbcSync.copy(JdbcSync.source(source.url()).table("t"))
                                .through(JdbcSync.rows().sql(query(before, after, times)))
                                .to(JdbcSync.sink(Db.h2().url())))
                        .rows())
                .isEqualTo(3);
    }
}
