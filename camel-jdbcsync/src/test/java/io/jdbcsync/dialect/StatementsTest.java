package io.jdbcsync.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatementsTest {
    @Test
    void tablesAreFoundInJoinsAndSubqueriesButNotAmongAliases() {
        assertThat(
                        Statements.tables(
                                "WITH w AS (SELECT * FROM s.a) SELECT * FROM w JOIN \"B\" x ON 1 = 1 WHERE id IN (SELECT id FROM c)"))
                .containsExactlyInAnyOrder("s.a", "\"B\"", "c");
    }

    @Test
    void aFunctionMayReadAnyTable() {
        assertThat(Statements.tables("SELECT * FROM a, report(1) r")).isNull();
    }

    @Test
    void everyWordOfAnUnparsedQueryMayBeATable() {
        assertThat(Statements.tables("FETCH ALL OF s.\"my t\" ~~ b")).contains("s.\"my t\"", "b", "FETCH");
        assertThat(Statements.tables("SELECT " + "(".repeat(31) + "x" + ")".repeat(31) + " FROM t"))
                .contains("x", "t");
    }

    @Test
    void aSelectionIsOneTableAndItsCondition() {
        assertThat(Statements.selection("select a from s.t where a>1 order by a"))
                .contains(new Statements.Selection("s.t", "a > 1"));
        assertThat(Statements.selection("SELECT * FROM t")).contains(new Statements.Selection("t", ""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "SELECT DISTINCT a FROM t",
                "SELECT a FROM t LIMIT 1",
                "SELECT a FROM t GROUP BY a",
                "SELECT a FROM t, u",
                "SELECT a FROM (SELECT a FROM t) x",
                "SELECT a FROM t UNION SELECT a FROM u",
                "WITH t AS (SELECT 1 a) SELECT a FROM t",
                "SELECT a FROM t; SELECT a FROM u",
                "DELETE FROM t"
            })
    void anythingElseIsNoSelection(String query) {
        assertThat(Statements.selection(query)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "a>1 and lower(b)='x' | a > 1 AND lower(b) = 'x'",
                "a in (1,2) | a IN (1, 2)",
                "b='select f(); --' | b = 'select f(); --'",
                "a=1 /* why */ | a = 1"
            })
    void aPlainConditionIsPrintedAnew(String condition, String printed) {
        assertThat(Statements.plainCondition(condition)).contains(printed);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a < now()",
                "a IN (SELECT a FROM u)",
                "\"lower\"(a) = 'x'",
                "s.lower(a) = 'x'",
                "a = NEXT VALUE FOR s",
                "a = 1; DELETE FROM t",
                "a = 1 LIMIT 1",
                "a = @b",
                "a = 'x\\y'",
                "a ="
            })
    void aConditionThatReachesBeyondItsRowIsNotPlain(String condition) {
        assertThat(Statements.plainCondition(condition)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "INSERT INTO t VALUES (?) | true",
                "INSERT INTO t SELECT ? | true",
                "INSERT INTO t VALUES (?) ON CONFLICT DO NOTHING | false",
                "INSERT INTO t VALUES (?) ON DUPLICATE KEY UPDATE a = 1 | false",
                "INSERT IGNORE INTO t VALUES (?) | false",
                "INSERT INTO t SELECT ? FROM dual WHERE NOT EXISTS (SELECT 1 FROM t) | false",
                "UPDATE t SET a = ? | false",
                "insert into t in a vendor's way | true",
                "insert into t in a vendor's way on conflict | false"
            })
    void onlyAnUnguardedInsertAppends(String statement, boolean appends) {
        assertThat(Statements.appends(statement)).isEqualTo(appends);
    }
}
