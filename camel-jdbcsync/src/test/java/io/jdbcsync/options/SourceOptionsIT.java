package io.jdbcsync.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Server;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The options of a source that only a real server shows. */
class SourceOptionsIT {
    @ParameterizedTest
    @CsvSource({"true, 0", "false, 2"})
    void statisticsAreRefreshedOnlyIfAsked(boolean skip, String columns) {
        Db source = Server.POSTGRESQL.fresh().numbered(10, true);
        Jobs.copy(source.source("t").skipAnalyze(skip), Db.h2().sink());
        assertThat(source.one("SELECT count(*) FROM pg_stats WHERE tablename = 't'"))
                .isEqualTo(columns);
    }

    @ParameterizedTest
    @ValueSource(strings = {"POSTGRESQL", "MARIADB"})
    void aStreamingServerNeedsNoFetchSize(Server server) {
        Db source = server.fresh().numbered(10, true);
        Db target = Db.h2();
        assertThat(Jobs.warnings(() -> Jobs.copy(source.source("t").fetchSize(3), target.sink())))
                .anyMatch(told -> told.startsWith("fetchSize is replaced"));
        target.holdsNumbered(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"MYSQL", "MARIADB"})
    void aTinyIntBecomesABooleanOnlyIfAskedAndLosesNoValue(Server server) {
        Db source = server.fresh().run("CREATE TABLE t (a TINYINT(1))", "INSERT INTO t VALUES (0), (1)");
        Function<Boolean, List<String>> copied = narrowing -> {
            Db target = Db.h2();
            Jobs.copy(source.source("t").intTypeNarrowing(narrowing), target.sink());
            return target.rows("SELECT a FROM t ORDER BY a");
        };
        assertThat(copied.apply(true)).containsExactly("FALSE", "TRUE");
        source.run("INSERT INTO t VALUES (7)");
        assertThat(copied.apply(false)).containsExactly("0", "1", "7");
        assertThatThrownBy(() -> copied.apply(true)).message().containsPattern("\\b7\\b");
    }
}
