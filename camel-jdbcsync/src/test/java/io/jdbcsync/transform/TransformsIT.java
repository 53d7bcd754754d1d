package io.jdbcsync.transform;

import static io.jdbcsync.camel.JdbcSync.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.camel.RowSteps;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Server;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransformsIT {
    private static final Db SOURCE = Server.POSTGRESQL.fresh(
            "CREATE TABLE t (id int PRIMARY KEY, name text, amt numeric(8,2), card varchar(16), odd inet)",
            "INSERT INTO t VALUES (1, 'Ida Lee Li', 1.50, '4111222233334444', '10.0.0.1'), (2, NULL, 2, NULL, NULL), (3, 'Bo', 3, '12', NULL)");

    private static Db through(RowSteps steps) {
        Db target = Server.POSTGRESQL.fresh();
        Jobs.run(JdbcSync.copy(SOURCE.source("t").splitSize(2)).through(steps).to(target.sink()));
        return target;
    }

    private static List<String> columns(Db db) {
        return db.rows(
                "SELECT attname || ' ' || format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum");
    }

    @Test
    void theCreatedTableFollowsTheSteps() {
        Db target = through(rows().filter(row -> !row.isNull("NAME"))
                .rename("amt", "amount")
                .mask("card", 4)
                .split("name", " ", "first", "rest")
                .replace("first", "[aeiou]", "_")
                .map("amount", row -> row.getDecimal("amount").negate())
                .add("twice", "bigint", row -> 2 * row.getLong("id"))
                .cast("twice", "varchar(5)")
                .drop("name"));
        assertThat(target.rows("SELECT * FROM t ORDER BY id"))
                .containsExactly("1|-1.50|************4444|10.0.0.1|Id_|Lee Li|2", "3|-3.00|**|null|B_|null|6");
        assertThat(columns(target)).contains("amount numeric", "odd inet", "twice character varying(5)");
    }

    @Test
    void aCastThatWouldAlterAValueStops() {
        assertThatThrownBy(() -> through(rows().cast("amt", "int"))).hasMessageContainingAll("amt", "1.5");
    }

    @Test
    void sqlComputesSomeColumnsAndPassesTheRest() {
        Db target = through(
                rows().sql(
                                "select id, odd, upper(name) as name, amt * 2 as twice, case when card is null then 'none' end why from anything where id <> 3;"));
        assertThat(target.rows("SELECT * FROM t ORDER BY id"))
                .containsExactly("1|10.0.0.1|IDA LEE LI|3.00|null", "2|null|null|4.00|none");
        assertThat(columns(target)).contains("odd inet");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count(*) FROM t",
                "SELECT name, sum(amt) FROM t GROUP BY name",
                "SELECT DISTINCT name FROM t",
                "SELECT * FROM t LIMIT 1",
                "SELECT a.id FROM t a JOIN t b ON a.id = b.id",
                "SELECT id, row_number() OVER () n FROM t",
                "SELECT * FROM t WHERE id IN (SELECT max(id) FROM t)",
                "SELECT id FROM t UNION SELECT id FROM t",
                "SELECT rownum() n FROM t"
            })
    void sqlThatNeedsTheWholeTableIsRefused(String sql) {
        assertThatThrownBy(() -> through(rows().sql(sql))).hasMessageContaining("query");
    }

    @Test
    void sqlPastItsLimitsIsRefused() {
        assertThatThrownBy(() -> rows().sql("SELECT " + "(".repeat(500) + "1" + ")".repeat(500) + " x FROM t"))
                .hasMessageContaining("60");
    }
}
