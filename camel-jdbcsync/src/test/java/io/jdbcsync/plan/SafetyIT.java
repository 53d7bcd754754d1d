package io.jdbcsync.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.jdbcsync.data.SyncException;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Server;
import io.jdbcsync.run.Verdict;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a real server shows of keys, deletes and the audit. */
@Timeout(120)
class SafetyIT {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "MARIADB    | varchar(20) COLLATE utf8mb4_bin | 'a'          | 'A'          | MARIADB    | varchar(20) COLLATE utf8mb4_general_ci PRIMARY KEY",
                "POSTGRESQL | varchar(20)                     | 'a'          | 'a '         | MYSQL      | varchar(20) COLLATE utf8mb4_bin PRIMARY KEY",
                "POSTGRESQL | varchar(2)                      | 'a'          | 'a '         | POSTGRESQL | char(2) PRIMARY KEY",
                "POSTGRESQL | varchar(20)                     | 'a'          | 'a '         | POSTGRESQL | bpchar PRIMARY KEY",
                "POSTGRESQL | varchar(20)                     | 'customer-1' | 'customer-2' | MARIADB    | varchar(20) COLLATE utf8mb4_nopad_bin, PRIMARY KEY (k(8))",
                "POSTGRESQL | varchar(20)                     | 'a'          | 'A'          | MYSQL      | varchar(20) COLLATE utf8mb4_0900_bin PRIMARY KEY, UNIQUE ((lower(k)))",
                "POSTGRESQL | varchar(20)                     | '007'        | '7'          | MARIADB    | bigint PRIMARY KEY",
                "POSTGRESQL | numeric                         | 1.001        | 1.002        | MARIADB    | decimal(10,2) PRIMARY KEY",
                "POSTGRESQL | varchar(40)                     | '::A'        | '::a'        | POSTGRESQL | inet PRIMARY KEY"
            })
    void distinctKeysNeverMerge(Server from, String ours, String one, String other, Server to, String theirs) {
        Db source = from.fresh(
                "CREATE TABLE t (k " + ours + " PRIMARY KEY, n int)",
                "INSERT INTO t VALUES (" + one + ", 1), (" + other + ", 2)");
        Db target = to.fresh("CREATE TABLE t (n int, k " + theirs + ")");
        assertThatThrownBy(() -> Jobs.copy(source.source("t"), target.sink()))
                .isInstanceOf(SyncException.class)
                .message()
                .containsPattern("(?i)key|fraction");
        assertThat(target.rows("SELECT * FROM t")).isEmpty();
    }

    @Test
    void textKeysThatStayDistinctAreParsed() {
        Db source = Db.h2(
                "CREATE TABLE t (id varchar(9) PRIMARY KEY, name varchar(9))",
                "INSERT INTO t VALUES ('001', 'name 1'), ('2', 'name 2')");
        Db target = Server.MARIADB.fresh(Db.table(true));
        Jobs.copy(source.source("t"), target.sink());
        target.holdsNumbered(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void anUpsertByAKeyWithoutAnIndexIsRight(Server server) {
        Db source = Db.h2(
                Db.table(true),
                "INSERT INTO t SELECT X, CASE WHEN MOD(X, 100) < 50 THEN 'name ' ELSE 'NAME ' END || MOD(X, 50) FROM SYSTEM_RANGE(1, 800)");
        Db target = server.fresh(Db.table(false));
        Jobs.copy(
                source.source("t").splitSize(100).parallelism(4), target.sink().primaryKeys("name"));
        assertThat(target.rows("SELECT name FROM t")).doesNotHaveDuplicates().hasSize(100);
    }

    @Test
    void anOverlapIsRefusedWhereTheKeyHasNulls() {
        String ddl = "CREATE TABLE t (code int UNIQUE, version int NOT NULL)";
        Db source = Db.h2(ddl, "INSERT INTO t VALUES (1, 1), (NULL, 2)");
        Db target = Server.POSTGRESQL.fresh(ddl);
        Runnable copy =
                () -> Jobs.copy(source.source("t").cursorColumn("version").cursorOverlap("10"), target.sink());
        copy.run();
        assertThatThrownBy(copy::run).hasMessageContaining("NULL");
        assertThat(target.rows("SELECT version FROM t")).containsExactlyInAnyOrder("1", "2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "t | BEGIN; CREATE TEMP TABLE x AS TABLE t; TRUNCATE t; INSERT INTO t TABLE x; COMMIT",
                "v | BEGIN; CREATE TEMP TABLE x AS TABLE t; TRUNCATE t; INSERT INTO t TABLE x; COMMIT",
                "t | ALTER TABLE t ALTER name TYPE varchar(40) USING lower(name)",
                "t | CREATE TABLE x AS TABLE t; DROP TABLE t CASCADE; ALTER TABLE x RENAME TO t"
            })
    void aTableThatIsRewrittenUnderTheSnapshotIsNoticed(String name, String rewrite) {
        Db source = Server.POSTGRESQL
                .fresh()
                .numbered(100, true)
                .run(name.equals("v") ? "CREATE VIEW v AS TABLE t" : "SELECT 1");
        Db target = Db.h2(Db.table(false));
        assertThatThrownBy(() -> Jobs.route(route -> route.from(source.source(name)
                                .partitionColumn("id")
                                .splitSize(25)
                                .parallelism(1))
                        .to(target.sink().table("t"))
                        .process(exchange -> source.run(rewrite))))
                .hasMessageContainingAll("rewritten", "--restart");
        target.holdsNumbered(25);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReloadedPartitionIsNoticedAndANewOneIsNoObstacle(boolean reloaded) {
        Db source = Server.POSTGRESQL.fresh(
                Db.table(true) + " PARTITION BY RANGE (id)",
                "CREATE TABLE p PARTITION OF t FOR VALUES FROM (0) TO (1000)",
                "INSERT INTO t SELECT n, 'name ' || n FROM generate_series(1, 100) n",
                "ANALYZE t");
        Db target = Db.h2(Db.table(false));
        Runnable copy = () -> Jobs.copy(source.source("t").splitSize(25).parallelism(1), target.sink());
        target.failsAt(60, copy);
        if (reloaded) {
            source.run("TRUNCATE p", "INSERT INTO t VALUES (1, 'other')");
            assertThatThrownBy(copy::run).hasMessageContainingAll("reloaded", "--restart");
        } else {
            source.run("CREATE TABLE q PARTITION OF t FOR VALUES FROM (1000) TO (2000)");
            copy.run();
            target.holdsNumbered(100);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"VACUUM FULL t", "CLUSTER t USING t_pkey"})
    void aTableThatIsOnlyCompactedResumes(String compact) {
        Db source = Server.POSTGRESQL.fresh().numbered(100, true);
        Db target = Db.h2(Db.table(false));
        Runnable copy = () -> Jobs.copy(source.source("t").splitSize(25).parallelism(1), target.sink());
        target.failsAt(60, copy);
        source.run(compact);
        copy.run();
        target.holdsNumbered(100);
    }

    @Test
    void aTableThatIsReloadedBeforeTheResumeIsNoticed() {
        Db source = Server.POSTGRESQL.fresh().numbered(100, true);
        Db target = Db.h2(Db.table(false));
        Runnable copy = () -> Jobs.copy(source.source("t").splitSize(25).parallelism(1), target.sink());
        target.failsAt(60, copy);
        source.run("TRUNCATE t", "INSERT INTO t VALUES (1, 'other')");
        assertThatThrownBy(copy::run).hasMessageContainingAll("reloaded", "--restart");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "POSTGRESQL | table | vv",
                "MARIADB | table | vv",
                "MYSQL | table | vv",
                "POSTGRESQL | query | SELECT b.* FROM (SELECT 1) a, v b",
                "MARIADB | query | SELECT b.* FROM (SELECT 1) a, t b",
                "POSTGRESQL | query | SELECT * FROM f()"
            })
    void aTableThatTheJobReadsIsNotEmptied(Server server, String option, String value) {
        Db database = server.fresh()
                .numbered(10, true)
                .run("CREATE VIEW v AS SELECT id, lower(name) AS name FROM t", "CREATE VIEW vv AS SELECT * FROM v");
        database.run(database.isPostgres() ? "CREATE FUNCTION f() RETURNS SETOF t LANGUAGE sql AS 'TABLE t'" : "DO 0");
        Db respelt = new Db(database.url().replace("127.0.0.1", "localhost"));
        assertThatThrownBy(() -> Jobs.copy(
                        database.source().option(option, value),
                        respelt.sink().table("t").option("dataSaveMode", "DROP_DATA")))
                .message()
                .containsPattern("same table|nothing is deleted");
        database.holdsNumbered(10);
    }

    @Test
    void oneTablesTargetIsNotAnothersSource() {
        Db database = Server.MARIADB
                .fresh()
                .numbered(10, true)
                .run("CREATE TABLE t_old LIKE t", "INSERT INTO t_old VALUES (-1, 'only here')");
        assertThatThrownBy(() -> Jobs.copy(
                        database.source("*"),
                        database.sink().tableSuffix("_old").option("dataSaveMode", "DROP_DATA")))
                .hasMessageContaining("same table");
        assertThat(database.rows("SELECT name FROM t_old")).containsExactly("only here");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noCascadeReachesAnotherDatabase(boolean visible) {
        Db target = Server.MARIADB.fresh().numbered(10, true);
        Db other = Server.MARIADB.fresh(
                "CREATE TABLE child (id bigint PRIMARY KEY, FOREIGN KEY (id) REFERENCES " + target.name()
                        + ".t (id) ON DELETE CASCADE)",
                "INSERT INTO child VALUES (3)");
        Db user = visible ? target : target.newUser("GRANT ALL ON " + target.name() + ".*");
        Throwable failure = catchThrowable(() ->
                Jobs.copy(Db.h2().numbered(10, true).source("t"), user.sink().option("dataSaveMode", "REPLACE_DATA")));
        assertThat(failure == null ? "" : failure.getMessage()).matches(visible ? ".*would also change.*" : "");
        assertThat(other.rows("SELECT id FROM child")).containsExactly("3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void rowsThatATriggerDropsFailTheChunk(boolean bulk) {
        Db target = Server.POSTGRESQL.fresh(
                Db.table(true),
                "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN IF NEW.id = 2 THEN RETURN NULL; END IF; RETURN NEW; END'",
                "CREATE TRIGGER picky BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()");
        assertThat(Jobs.warnings(() -> assertThatThrownBy(() -> Jobs.copy(
                                Db.h2().numbered(3, true).source("t"),
                                target.sink().useCopyStatement(bulk)))
                        .hasMessageContaining("stored 2 of 3")))
                .anyMatch(warning -> warning.contains("picky"));
    }

    @Test
    void anInheritingTableIsATable() {
        String[] ddl = {
            "CREATE TABLE vehicle (id int PRIMARY KEY, make text)",
            "CREATE TABLE truck (axles int, PRIMARY KEY (id)) INHERITS (vehicle)"
        };
        Db source = Server.POSTGRESQL
                .fresh(ddl)
                .run("INSERT INTO vehicle VALUES (1, 'cart')", "INSERT INTO truck VALUES (2, 'tipper', 3)");
        Db target = Server.POSTGRESQL.fresh(ddl);
        Jobs.copy(source.source("*"), target.sink());
        Jobs.copy(source.source("*").excludeTable("truck"), target.sink().option("dataSaveMode", "DROP_DATA"));
        assertThat(target.rows("SELECT tableoid::regclass, id FROM vehicle ORDER BY id"))
                .containsExactly("vehicle|1", "truck|2");
        assertThat(target.rows("SELECT axles FROM truck")).containsExactly("3");
        assertThat(Jobs.verify(source.source("*"), target.sink()))
                .extracting(Verdict::left)
                .containsOnly(0L);
    }

    @Test
    void replacingLeavesAGeneratedColumnToTheServer() {
        String ddl = "CREATE TABLE t (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED)";
        Db target = Server.POSTGRESQL.fresh(ddl);
        Jobs.copy(
                Server.POSTGRESQL.fresh(ddl, "INSERT INTO t VALUES (4)").source("t"),
                target.sink().option("dataSaveMode", "REPLACE_DATA"));
        assertThat(target.rows("SELECT * FROM t")).containsExactly("4|8");
    }

    @Test
    void aPartitionsForeignKeyOrdersTheLoad() {
        String[] ddl = {
            "CREATE TABLE shop (id int PRIMARY KEY)",
            "CREATE TABLE bill (id int PRIMARY KEY, shop int) PARTITION BY RANGE (id)",
            "CREATE TABLE bill_all PARTITION OF bill DEFAULT",
            "ALTER TABLE bill_all ADD FOREIGN KEY (shop) REFERENCES shop"
        };
        Db target = Server.POSTGRESQL.fresh(ddl);
        Jobs.copy(
                Server.POSTGRESQL
                        .fresh(ddl)
                        .run("INSERT INTO shop VALUES (1)", "INSERT INTO bill VALUES (5, 1)")
                        .source("*")
                        .parallelism(1),
                target.sink());
        assertThat(target.rows("SELECT * FROM bill")).containsExactly("5|1");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void aLedgerOfFormatOneLearnsWhatFilledItsTargets(Server server) {
        Db source = Db.h2().numbered(10, false);
        Db target = server.fresh();
        Jobs.copy(source.source("t"), target.sink());
        target.run("DROP TABLE jdbcsync_fill", "UPDATE jdbcsync_format SET version = 1");
        Runnable respelt = () -> Jobs.copy(source.source("*"), target.sink());
        assertThatThrownBy(respelt::run).hasMessageContaining("double");
        Jobs.copy(source.source("t"), target.sink().table("u"));
        assertThat(target.one("SELECT max(version) FROM jdbcsync_format")).isEqualTo("2");
        assertThatThrownBy(respelt::run).hasMessageContaining("double");
        target.holdsNumbered(10);
    }
}
