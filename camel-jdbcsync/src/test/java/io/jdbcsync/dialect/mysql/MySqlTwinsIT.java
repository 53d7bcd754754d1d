package io.jdbcsync.dialect.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Server;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that change on their way even into a column of their own type. */
class MySqlTwinsIT {
    private static Db holding(Server server, String type, String value) {
        return server.fresh(
                "CREATE TABLE t (id int PRIMARY KEY, v " + type + ")", "INSERT INTO t VALUES (1, " + value + ")");
    }

    private static List<String> warnings(Db source, Db target) {
        return Jobs.warnings(() -> Jobs.copy(source.source("t"), target.sink()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"12345678901234567.89", "-0.123456789012345678", "18446744073709551616"})
    void aDecimalThatJsonWouldRoundIsRefused(String number) {
        Db source = holding(Server.MYSQL, "json", "JSON_ARRAY('\\\\', " + number + ")");
        assertThatThrownBy(() -> warnings(source, Server.MYSQL.fresh())).hasMessageContainingAll(number, "longtext");
        Db target = Server.MYSQL.fresh();
        Jobs.copy(source.source("t"), target.sink().columnTypes("v:longtext"));
        assertThat(target.one("SELECT v FROM t")).contains(number);
    }

    @Test
    void integersShortNumbersAndDigitsInStringsPass() {
        Db source = holding(
                Server.MYSQL,
                "json",
                "JSON_ARRAY(18446744073709551615, -9223372036854775808, 1234567.12345678, '\"0.123456789012345678')");
        Db target = Server.MYSQL.fresh();
        assertThat(warnings(source, target)).noneMatch(warning -> warning.contains("json"));
        assertThat(target.one("SELECT v FROM t")).isEqualTo(source.one("SELECT v FROM t"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.9088024429374347e0", "POW(2, -44)", "1.989e30", "1989000000000000000000000000000"})
    void aNumberWhoseLastDigitsMayChangeIsWarnedOf(String number) {
        assertThat(warnings(holding(Server.MYSQL, "json", "JSON_ARRAY(" + number + ")"), Server.MYSQL.fresh()))
                .anyMatch(warning -> warning.contains("last digit"));
    }

    @Test
    void aCharacterSetWithTwoCodesForACharacterIsWarnedOf() {
        assertThat(warnings(holding(Server.MARIADB, "varchar(9) CHARSET cp932", "x'ed40'"), Server.MARIADB.fresh()))
                .anyMatch(warning -> warning.contains("cp932 has two codes"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"float", "double"})
    void aZeroKeepsItsSign(String type) {
        Db source = holding(Server.MYSQL, type, "-0e0");
        for (Db target : List.of(Server.MYSQL.fresh(), holding(Server.MYSQL, type, "0"))) {
            Jobs.copy(source.source("t"), target.sink());
            assertThat(target.one("SELECT CONCAT(v) FROM t")).isEqualTo("-0");
        }
    }
}
