package io.jdbcsync.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.jdbcsync.camel.Copy;
import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.camel.RowSteps;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Server;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A repair makes the target equal, and harms nothing else. */
@Timeout(120)
class RepairIT {
    static List<Server> servers() {
        return Server.available();
    }

    /** Both sides get the tables and rows, and then the source alone the changes. */
    private static void repairs(Server server, String both, String changes, String... tables) {
        Db source = Server.POSTGRESQL.fresh(both.split(";")).run(changes);
        Db target = server.fresh(both.split(";"));
        assertThat(Jobs.repair(source.source("*"), target.sink())).isZero();
        for (String table : tables) {
            assertThat(target.rows("SELECT * FROM " + table))
                    .containsExactlyInAnyOrderElementsOf(source.rows("SELECT * FROM " + table));
        }
    }

    @ParameterizedTest
    @MethodSource("servers")
    void aChildMovesOffItsDeletedParentAndKeepsItsOwnChildren(Server server) {
        repairs(
                server,
                """
                CREATE TABLE p (id int PRIMARY KEY, code int NOT NULL UNIQUE);
                CREATE TABLE c (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE);
                CREATE TABLE g (id int PRIMARY KEY, c int, FOREIGN KEY (c) REFERENCES c (id) ON DELETE CASCADE);
                INSERT INTO p VALUES (1, 10); INSERT INTO c VALUES (1, 1); INSERT INTO g VALUES (1, 1), (2, 1)""",
                "INSERT INTO p VALUES (2, 0); UPDATE c SET p = 2; DELETE FROM p WHERE id = 1; UPDATE p SET code = 10",
                "p",
                "c",
                "g");
    }

    @ParameterizedTest
    @MethodSource("servers")
    void uniqueValuesChangePlaces(Server server) {
        repairs(
                server,
                """
                CREATE TABLE t (id int PRIMARY KEY, seat int UNIQUE, place int NOT NULL UNIQUE, mail varchar(9) NOT NULL UNIQUE);
                CREATE TABLE c (id int PRIMARY KEY, t int, FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE);
                INSERT INTO t VALUES (1, 10, 1, 'a'), (2, 20, 2, 'b'), (3, 30, 3, 'c'); INSERT INTO c VALUES (1, 1)""",
                "DELETE FROM t WHERE id > 1; UPDATE t SET seat = 20, place = 2, mail = 'c'; INSERT INTO t VALUES (2, 10, 3, 'a'), (3, 30, 4, 'b')",
                "t",
                "c");
    }

    @ParameterizedTest
    @MethodSource("servers")
    void rowsThatReferToEachOtherComeAndGo(Server server) {
        repairs(
                server,
                """
                CREATE TABLE t (id int PRIMARY KEY, boss int, FOREIGN KEY (boss) REFERENCES t (id) ON DELETE CASCADE);
                INSERT INTO t VALUES (1, NULL), (2, 1), (3, 2), (4, 1); UPDATE t SET boss = 3 WHERE id = 1""",
                "INSERT INTO t VALUES (5, 6), (6, 7), (7, 5); UPDATE t SET boss = 5 WHERE id = 4; DELETE FROM t WHERE id < 4",
                "t");
    }

    @ParameterizedTest
    @MethodSource("servers")
    void aKeyThatChangedOnlyInCaseIsNotDeleted(Server server) {
        repairs(
                server,
                "CREATE TABLE t (k varchar(9) PRIMARY KEY, n int); INSERT INTO t VALUES ('a', 1)",
                "UPDATE t SET k = 'A'",
                "t");
    }

    @Test
    void aCascadeNeverLeavesTheJob() {
        Db target = Server.MARIADB
                .fresh()
                .numbered(5, true)
                .run(
                        "CREATE TABLE theirs (id bigint, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE)",
                        "INSERT INTO theirs VALUES (4)");
        assertThat(Jobs.warnings(() -> assertThat(
                                Jobs.repair(Db.h2().numbered(3, true).source("t"), target.sink()))
                        .isEqualTo(1)))
                .anyMatch(warning -> warning.contains("theirs"));
        target.holdsNumbered(4);
        assertThat(target.rows("SELECT * FROM theirs")).containsExactly("4");
    }

    @Test
    void rowsOutsideTheJobsFilterStay() {
        Db source = Db.h2().numbered(20, true);
        Db target = Db.h2().numbered(20, true).run("DELETE FROM t WHERE id = 2");
        assertThat(Jobs.repair(source.source().query("SELECT * FROM t WHERE id <= 5"), target.sink()))
                .isEqualTo(15);
        for (RowSteps filter : List.of(
                JdbcSync.rows().sql("SELECT * FROM t WHERE id <= 5"),
                JdbcSync.rows().filter(row -> row.getLong("id") <= 5))) {
            assertThat(Jobs.repair(
                            JdbcSync.copy(source.source("t")).through(filter).to(target.sink())))
                    .isEqualTo(15);
        }
        Jobs.copy(Db.h2(Db.table(true), "INSERT INTO t VALUES (21, 'name 21')").source("t"), target.sink());
        assertThat(Jobs.repair(source.source("t"), target.sink())).isEqualTo(1);
        target.holdsNumbered(21);
    }

    @ParameterizedTest
    @MethodSource("servers")
    void columnsThatAreNotComparedKeepTheirValues(Server server) {
        Db target = server.fresh(
                "CREATE TABLE t (name varchar(9), note varchar(9))",
                "INSERT INTO t VALUES ('a', 'x'), ('a', 'x'), ('a', 'x'), ('A', 'y')");
        assertThat(Jobs.repair(
                        Db.h2("CREATE TABLE t (name varchar(9))", "INSERT INTO t VALUES ('a'), ('a'), ('A')")
                                .source("t"),
                        target.sink()))
                .isZero();
        assertThat(target.rows("SELECT * FROM t")).containsExactlyInAnyOrder("a|x", "a|x", "A|y");
    }

    @Test
    void aMissingTableIsCopiedAndItsCounterMovedOn() {
        Db source = Server.POSTGRESQL.fresh(
                "CREATE TABLE t (id serial PRIMARY KEY, v int UNIQUE)", "INSERT INTO t (v) VALUES (1), (2)");
        Db target = Server.POSTGRESQL.fresh();
        assertThat(Jobs.repair(source.source("t"), target.sink())).isZero();
        assertThat(target.one("INSERT INTO t (v) VALUES (3) RETURNING id")).isEqualTo("3");
        assertThat(target.one("SELECT count(*) FROM pg_indexes WHERE tablename = 't'"))
                .isEqualTo("2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aKilledCopyIsCompletedAndItsResumeDoublesNothing(boolean created) {
        Db source = Db.h2().numbered(100, true).run("CREATE INDEX by_name ON t (name)");
        Db target = Server.POSTGRESQL.fresh(created ? "SELECT 1" : Db.table(false));
        AtomicBoolean failing = new AtomicBoolean(true);
        Copy copy = JdbcSync.copy(source.source("t").splitSize(25).parallelism(1))
                .through(JdbcSync.rows()
                        .map(
                                "name",
                                row -> failing.get() && row.getLong("id") == 60
                                        ? List.of().get(0)
                                        : row.getString("name")))
                .to(target.sink());
        assertThatThrownBy(() -> Jobs.run(copy)).isInstanceOf(SyncException.class);
        failing.set(false);
        assertThat(Jobs.repair(copy)).isZero();
        assertThat(target.rows("SELECT indexname FROM pg_indexes WHERE tablename = 't'"))
                .isEqualTo(created ? List.of("t_pkey") : List.of());
        assertThat(catchThrowable(() -> Jobs.run(copy)) == null).isEqualTo(created);
        target.holdsNumbered(100);
    }

    @Test
    void aRefusedRowGoesToTheRejectTableAndTheOthersAreMended() {
        Db target = Server.POSTGRESQL.fresh("CREATE TABLE t (id bigint PRIMARY KEY CHECK (id <> 5), name varchar(6))");
        assertThat(Jobs.repair(
                        Db.h2().numbered(10, true).source("t"),
                        target.sink().rejectTable("bad").maxRejects(5)))
                .isEqualTo(2);
        assertThat(target.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2", "3", "4", "6", "7", "8", "9");
        assertThat(target.rows("SELECT row_json::json ->> 'id' FROM bad")).containsExactlyInAnyOrder("5", "10");
    }

    @Test
    void aValueThatOnlyLooksUnfitIsRepaired() {
        Db target = Db.h2(Db.table(true));
        assertThat(Jobs.repair(
                        Db.h2(Db.table(true), "INSERT INTO t VALUES (1, 'x (does not fit)')")
                                .source("t"),
                        target.sink()))
                .isZero();
        assertThat(target.one("SELECT name FROM t")).isEqualTo("x (does not fit)");
    }

    @Test
    void keysThatMergedAreADifference() {
        Db source =
                Db.h2("CREATE TABLE t (id varchar(9) PRIMARY KEY, n int)", "INSERT INTO t VALUES ('01', 1), ('1', 2)");
        Db target = Server.MARIADB.fresh("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 2)");
        assertThat(Jobs.verify(source.source("t"), target.sink()).get(0).missing())
                .isEqualTo(1);
        assertThat(Jobs.repair(source.source("t"), target.sink())).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "POSTGRESQL | inet | 2001:DB8:0:0::1",
                "POSTGRESQL | macaddr | 08-00-2B-01-02-03",
                "POSTGRESQL | jsonb | {\"b\":1,\"a\":2}",
                "MARIADB | inet6 | 2001:DB8:0:0::1"
            })
    void aSpellingOfTheTargetsOwnIsNoDifference(Server server, String type, String text) {
        Db source = Db.h2(
                "CREATE TABLE t (id int PRIMARY KEY, v varchar(40))",
                "INSERT INTO t VALUES (1, '" + text + "'), (2, NULL)");
        Db target = server.fresh("CREATE TABLE t (id int PRIMARY KEY, v " + type + ")");
        Jobs.copy(source.source("t"), target.sink());
        assertThat(Jobs.verify(source.source("t"), target.sink()).get(0).left()).isZero();
        source.run("UPDATE t SET v = 'nonsense' WHERE id = 2");
        assertThat(Jobs.verify(source.source("t"), target.sink()).get(0).different())
                .isEqualTo(1);
    }

    @Test
    void aSaveModeIsReplacedWithANotice() {
        Db source = Db.h2().numbered(3, true);
        Db target = Db.h2(
                "CREATE TABLE t (id bigint PRIMARY KEY, name varchar(40), own int)",
                "INSERT INTO t VALUES (1, 'old', 7)");
        assertThat(Jobs.warnings(() ->
                        Jobs.repair(source.source("t"), target.sink().option("schemaSaveMode", "RECREATE_SCHEMA"))))
                .anyMatch(warning -> warning.contains("no save mode"));
        assertThat(target.one("SELECT name, own FROM t WHERE id = 1")).isEqualTo("name 1|7");
    }

    @Test
    void aTargetThatIsAPartitionOfAnotherKeepsItsRows() {
        Db source = Server.POSTGRESQL.fresh(
                "CREATE TABLE orders (id int PRIMARY KEY); CREATE TABLE archive (id int PRIMARY KEY)",
                "INSERT INTO orders VALUES (200); INSERT INTO archive VALUES (1)");
        Db target = Server.POSTGRESQL.fresh(
                "CREATE TABLE orders (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE recent PARTITION OF orders DEFAULT",
                "CREATE TABLE older PARTITION OF orders FOR VALUES FROM (0) TO (100) PARTITION BY RANGE (id)",
                "CREATE TABLE archive PARTITION OF older DEFAULT");
        Jobs.copy(source.source("*"), target.sink());
        assertThatThrownBy(() -> Jobs.copy(source.source("*"), target.sink().option("dataSaveMode", "DROP_DATA")))
                .hasMessageContaining("its partition public.archive");
        Jobs.repair(source.source("*"), target.sink());
        assertThat(target.rows("SELECT id FROM orders ORDER BY id")).containsExactly("1", "200");
    }
}
