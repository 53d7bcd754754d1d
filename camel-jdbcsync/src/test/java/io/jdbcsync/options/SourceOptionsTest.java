package io.jdbcsync.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.camel.SinkBuilder;
import io.jdbcsync.camel.SourceBuilder;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.OracleStandIn;
import io.jdbcsync.lab.Spy;
import io.jdbcsync.run.Forecast;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the rarer options of a source do. */
class SourceOptionsTest {
    private final Db source = Db.h2().numbered(100, true);
    private final Db target = Db.h2();
    private final List<String> calls = new CopyOnWriteArrayList<>();

    private Forecast plan(SourceBuilder from) {
        return Jobs.with(context -> JdbcSync.copy(from).to(target.sink()).plan(context))
                .get(0);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "splitEvenDistributionFactorLowerBound | 1 | evenly",
                "splitEvenDistributionFactorLowerBound | 1.1 | walking",
                "splitEvenDistributionFactorUpperBound | 1 | evenly",
                "splitEvenDistributionFactorUpperBound | 0.9 | walking",
                "enableConcurrentRead | false | one chunk"
            })
    void aDenseKeyIsCutAsAsked(String option, String value, String how) {
        SourceBuilder from = source.source("t").splitSize(25).option(option, value);
        assertThat(plan(from).split()).contains(how);
        Jobs.copy(from, target.sink());
        target.holdsNumbered(100);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "splitStringStrategy | auto | walking",
                "splitStringStrategy | range | walking",
                "splitStringStrategy | hash | remainders",
                "splitStringStrategy | none | one chunk",
                "splitSampleShardingThreshold | 3 | sampled",
                "splitSampleShardingThreshold | 4 | walking"
            })
    void aTextKeyIsCutAsAsked(String option, String value, String how) {
        SourceBuilder from =
                source.source("t").partitionColumn("name").splitSize(25).option(option, value);
        assertThat(plan(from).split()).contains(how);
        Jobs.copy(from, target.sink());
        target.holdsNumbered(100);
    }

    @ParameterizedTest
    @CsvSource({"2, 0.5", "1000, 0.1"})
    void aSampleHoldsOneRowInSoManyButFiftyForEachChunk(int rate, String share) {
        plan(Spy.on(Db.h2().numbered(1000, true), calls::add)
                .source("t")
                .partitionColumn("name")
                .splitSize(500)
                .splitSampleShardingThreshold(1)
                .splitInverseSamplingRate(rate));
        assertThat(calls).anyMatch(call -> call.matches("(?s).*RAND\\(\\) < " + share + "0*\\b.*"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLargeTableIsCountedOnlyIfAsked(boolean counted) {
        Db large = Db.h2("CREATE TABLE t (id INT PRIMARY KEY) AS SELECT X FROM SYSTEM_RANGE(1, 100000)");
        assertThat(plan(Spy.on(large, calls::add).source("t").useSelectCount(counted))
                        .rows())
                .isEqualTo(100_000);
        assertThat(calls).filteredOn(call -> call.contains("COUNT(*)")).hasSize(counted ? 1 : 0);
    }

    @Test
    void theFetchSizeReachesTheDriver() {
        Jobs.copy(Spy.on(source, calls::add).source("t").fetchSize(17), target.sink());
        assertThat(calls).contains("setFetchSize 17");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "splitStringSplitMode | charset_based | splitStringSplitMode is replaced",
                "splitStringSplitModeCollate | utf8mb4_bin | in its column's collation",
                "skipAnalyze | false | no statistics to refresh",
                "decimalTypeNarrowing | false | decimalTypeNarrowing has no effect",
                "intTypeNarrowing | true | intTypeNarrowing has no effect",
                "handleBlobAsString | true | handleBlobAsString has no effect"
            })
    void anOptionThatCannotApplyGetsANotice(String option, String value, String notice) {
        assertThat(Jobs.warnings(() -> Jobs.copy(source.source("t").option(option, value), target.sink())))
                .anyMatch(told -> told.contains(notice));
        target.holdsNumbered(100);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "fetchSize | -1 | cannot be negative",
                "splitInverseSamplingRate | 0 | must be at least 1",
                "splitStringStrategy | round | takes one of",
                "include | .* | for a folder of files"
            })
    void aWrongValueIsRefused(String option, String value, String told) {
        assertThatThrownBy(() -> Jobs.copy(source.source("t").option(option, value), target.sink()))
                .hasMessageContainingAll(option, told);
    }

    @Test
    void aPlanDoesNotRefreshStatistics() {
        assertThatThrownBy(() -> plan(source.source("t").skipAnalyze(false)))
                .hasMessageContaining("plan writes nothing");
    }

    @ParameterizedTest
    @CsvSource({", INTEGER BIGINT", "true, BOOLEAN BIGINT", "false, NUMERIC NUMERIC"})
    void oraclesWholeNumbersNarrow(Boolean narrowing, String types) {
        SourceBuilder from = OracleStandIn.fresh()
                .run("CREATE TABLE t (a NUMBER(1), b NUMBER(18))", "INSERT INTO t VALUES (1, 2)")
                .source("T");
        Jobs.copy(narrowing == null ? from : from.decimalTypeNarrowing(narrowing), target.sink());
        assertThat(
                        target.rows(
                                "SELECT DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS WHERE UPPER(TABLE_NAME) = 'T' ORDER BY ORDINAL_POSITION"))
                .containsExactly(types.split(" "));
    }

    @ParameterizedTest
    @CsvSource({"true, 3", "false, 4"})
    void oraclesBlobIsReadAsTextIfAsked(boolean text, int length) {
        Db oracle = OracleStandIn.fresh().run("CREATE TABLE t (a BLOB)", "INSERT INTO t VALUES (HEXTORAW('5a6fc3ab'))");
        Jobs.copy(oracle.source("T").handleBlobAsString(text), target.sink());
        assertThat(target.one("SELECT LENGTH(a), CAST(a AS VARCHAR) FROM t")).isEqualTo(length + "|Zoë");
    }

    @Test
    void onlyMatchingFilesAreRead(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("a.TXT"), "id,name\n1,name 1\n");
        Files.writeString(folder.resolve("b.csv"), "id,name\n2,name 2\n");
        SourceBuilder files = JdbcSync.source("file:" + folder);
        SinkBuilder sink = target.run(Db.table(true)).sink().table("t");
        assertThatThrownBy(() -> Jobs.copy(files.option("include", "*.txt"), sink))
                .hasMessageContaining("include is not a regular expression");
        Jobs.copy(files.option("include", ".*\\.txt"), sink);
        target.holdsNumbered(1);
    }
}
