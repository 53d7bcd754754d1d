package io.jdbcsync.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.camel.Copy;
import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Server;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanAndVerifyIT {
    private static List<Long> counts(Verdict verdict) {
        return List.of(verdict.missing(), verdict.extra(), verdict.different());
    }

    private static Verdict verify(Copy copy, boolean repair) {
        return Jobs.with(context -> copy.verify(context, repair)).get(0);
    }

    @Test
    void aPlanWritesNothingAndItsChunksRun() {
        Db source = Server.POSTGRESQL.fresh().numbered(100, true);
        Db target = Server.MARIADB.fresh();
        Forecast plan = Jobs.with(
                        JdbcSync.copy(source.source("t").splitSize(30)).to(target.sink())::plan)
                .get(0);
        assertThat(target.rows("SHOW TABLES")).isEmpty();
        assertThat(plan.chunks().stream().flatMap(sql -> source.rows(sql).stream()))
                .doesNotHaveDuplicates()
                .hasSize(100);
        assertThat(plan.path()).contains("LOAD DATA");
        assertThat(target.run(plan.ddl().toArray(String[]::new)).rows("SHOW TABLES"))
                .containsExactly("t");
    }

    @Test
    void aPlanNamesWhatWouldFailOrRound() {
        Db source = Db.h2("CREATE TABLE t (id int, price numeric(9,4), note varchar(9))");
        Db target = Db.h2("CREATE TABLE t (id int, price numeric(9,2))");
        assertThat(Jobs.with(JdbcSync.copy(source.source("t")).to(target.sink())::plan)
                        .get(0)
                        .problems())
                .singleElement()
                .asString()
                .contains("note", "addColumns");
        assertThat(Jobs.with(JdbcSync.copy(source.source("t")).to(target.sink().addColumns(true))::plan)
                        .get(0)
                        .warnings())
                .first()
                .asString()
                .contains("price", "rounded");
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, POSTGRESQL", "POSTGRESQL, MARIADB", "MARIADB, MARIADB", "MYSQL, POSTGRESQL"})
    void verifyCountsShowsAndRepairs(Server from, Server to) {
        Db target = to.fresh();
        Copy copy = JdbcSync.copy(from.fresh().numbered(500, true).source("t").splitSize(100))
                .to(target.sink());
        Jobs.run(copy);
        assertThat(counts(verify(copy, false))).containsOnly(0L);
        target.run(
                "DELETE FROM t WHERE id IN (1, 250)",
                "INSERT INTO t VALUES (9999, 'extra')",
                "UPDATE t SET name = 'NAME 7' WHERE id = 7",
                "UPDATE t SET name = 'name 8 ' WHERE id = 8",
                "UPDATE t SET name = NULL WHERE id = 9");
        Verdict verdict = verify(copy, true);
        assertThat(counts(verdict)).containsExactly(2L, 1L, 3L);
        assertThat(verdict.samples())
                .contains(new Verdict.Sample(
                        Verdict.Sort.DIFFERENT, Map.of("id", "7"), Map.of("name", List.of("name 7", "NAME 7"))));
        assertThat(List.of(verdict.repaired(), verdict.left())).containsExactly(6L, 0L);
    }

    @Test
    void aTableWithoutAKeyIsAMultiset() {
        Db source = Db.h2(Db.table(false), "INSERT INTO t VALUES (1, 'a'), (1, 'a'), (2, NULL)");
        Db target = Server.POSTGRESQL.fresh(
                Db.table(false), "INSERT INTO t VALUES (1, 'a'), (2, NULL), (2, NULL), (2, NULL)");
        assertThat(counts(verify(JdbcSync.copy(source.source("t")).to(target.sink()), true)))
                .containsExactly(1L, 2L, 0L);
        assertThat(target.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|a", "1|a", "2|null");
    }

    @Test
    void aRepairKeepsToTheBoundsOfATableInAList() {
        Db source = Db.h2().numbered(5, true);
        Db target = Db.h2().numbered(20, true);
        String list = "[{\"table\":\"t\",\"partitionUpperBound\":7}]";
        assertThat(counts(verify(
                        JdbcSync.copy(source.source().option("tableList", list)).to(target.sink()), true)))
                .containsExactly(0L, 2L, 0L);
        target.holdsEachOnce(18);
    }

    @Test
    void verifyHonoursTheTransforms() {
        Db source = Db.h2().numbered(20, true);
        Db target = Db.h2();
        Copy copy = JdbcSync.copy(source.source("t"))
                .through(JdbcSync.rows().sql("SELECT id, upper(name) AS name FROM t WHERE id > 5"))
                .to(target.sink());
        Jobs.run(copy);
        assertThat(counts(verify(copy, false))).containsOnly(0L);
        assertThat(counts(verify(JdbcSync.copy(source.source("t")).to(target.sink()), false)))
                .containsExactly(5L, 0L, 15L);
    }
}
