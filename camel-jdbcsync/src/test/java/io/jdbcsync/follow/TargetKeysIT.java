package io.jdbcsync.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.camel.Copy;
import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.data.LeftBehind;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Logs;
import io.jdbcsync.lab.Server;
import io.jdbcsync.run.Progress;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A target that has its keys already, and a source that is written to between the reads of its chunks. */
class TargetKeysIT {
    private static final String PARENT = "CREATE TABLE p (id int PRIMARY KEY, n int UNIQUE)";
    private static final String CHILD =
            "CREATE TABLE q (id int PRIMARY KEY, p int, CONSTRAINT belongs FOREIGN KEY (p) REFERENCES p (id))";
    private static final String ROWS = "INSERT INTO p VALUES (1, 1), (2, 2), (3, 3), (4, 4)";

    private final AtomicInteger writes = new AtomicInteger();
    private Runnable write = () -> {};

    /** The application writes, so many times, just after the first parent has been read. */
    private Copy copy(Db source, Db target) {
        return JdbcSync.copy(source.source("*").option("parallelism", "1").option("partitionNum", "2"))
                .through(JdbcSync.rows().map("id", row -> {
                    if (row.toMap().containsKey("n") && row.getLong("id") == 1 && writes.getAndDecrement() > 0) {
                        write.run();
                    }
                    return row.get("id");
                }))
                .to(target.sink());
    }

    private void meanwhile(int times, Runnable work) {
        write = work;
        writes.set(times);
    }

    private static void same(Db source, Db target) {
        for (String query : List.of("SELECT * FROM p ORDER BY id", "SELECT * FROM q ORDER BY id")) {
            assertThat(target.rows(query)).isEqualTo(source.rows(query));
        }
        assertThatThrownBy(() -> target.run("INSERT INTO q VALUES (-1, -1)")).hasMessageContaining("belongs");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void aChildThatIsNewerThanTheCopyOfItsParentArrives(Server to) {
        Db source = Logs.source(Server.MARIADB, PARENT, CHILD, ROWS, "INSERT INTO q VALUES (1, 1)");
        Db target = to.fresh(PARENT, CHILD);
        meanwhile(1, () -> source.run("INSERT INTO p VALUES (0, 0)", "INSERT INTO q VALUES (2, 0)"));
        assertThat(Jobs.warnings(() -> Logs.catchUp(copy(source, target))))
                .anyMatch(warning -> warning.contains("belongs") && warning.contains("dropped"));
        same(source, target);
    }

    @Test
    void aQuietSourceLeavesTheKeysInPlace() {
        Db source = Logs.source(Server.MARIADB, PARENT, CHILD, ROWS, "INSERT INTO q VALUES (1, 1)");
        Db target = Server.POSTGRESQL.fresh(PARENT, CHILD);
        String key = "SELECT oid FROM pg_constraint WHERE conname = 'belongs'";
        String before = target.one(key);
        Logs.catchUp(copy(source, target));
        assertThat(target.one(key)).isEqualTo(before);
    }

    @Test
    void aKeyThatOnlyTheTargetHasStopsTheJobAndStays() {
        Db source = Logs.source(
                Server.MARIADB, PARENT, "CREATE TABLE q (id int PRIMARY KEY, p int)", "INSERT INTO q VALUES (1, 9)");
        Db target = Server.POSTGRESQL.fresh(PARENT, CHILD);
        assertThatThrownBy(() -> Logs.catchUp(copy(source, target)))
                .hasMessageContaining("belongs")
                .hasMessageNotContaining("rejectTable");
        assertThatThrownBy(() -> target.run("INSERT INTO q VALUES (1, 9)")).hasMessageContaining("belongs");
    }

    @Test
    void aRepairGetsPastManyChildrenThatAreNewerThanTheirParents() {
        Db source = Logs.source(Server.MARIADB, PARENT, CHILD, ROWS);
        Db target = Server.POSTGRESQL.fresh(PARENT, CHILD);
        Logs.catchUp(copy(source, target));
        source.run("ALTER TABLE q MODIFY id bigint");
        AtomicInteger last = new AtomicInteger();
        meanwhile(
                20,
                () -> source.run(
                        "INSERT INTO p VALUES (" + last.decrementAndGet() + " - 1, NULL)",
                        "INSERT INTO q SELECT seq - 2000 * %d, %<d - 1 FROM seq_1_to_1001".formatted(last.get())));
        Logs.catchUp(copy(source, target));
        same(source, target);
    }

    @Test
    void aChildWithoutAKeyIsLoadedWhileParentsAreDeleted() {
        String child = "CREATE TABLE q (id int, p int, CONSTRAINT belongs FOREIGN KEY (p) REFERENCES p (id))";
        Db source = Logs.source(Server.MARIADB, PARENT, child, ROWS);
        Db target = Server.POSTGRESQL.fresh(PARENT, child);
        AtomicInteger last = new AtomicInteger(10);
        Runnable churn = () -> source.run(
                "DELETE FROM q",
                "DELETE FROM p WHERE id > 4",
                "INSERT INTO p VALUES (" + last.incrementAndGet() + ", NULL)",
                "INSERT INTO q VALUES (1, " + last + ")");
        meanwhile(20, churn);
        Logs.catchUp(copy(source, target));
        same(source, target);
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, CASCADE", "POSTGRESQL, SET NULL", "MYSQL, CASCADE", "MARIADB, SET NULL"})
    void theTargetsRuleMayReachAChildWithoutAKeyBeforeTheLogDoes(Server to, String rule) {
        String child = "CREATE TABLE q (id int, p int, CONSTRAINT belongs FOREIGN KEY (p) REFERENCES p (id) ON DELETE "
                + rule + ")";
        Db source = Logs.source(
                Server.POSTGRESQL,
                PARENT,
                child,
                ROWS,
                "ALTER TABLE q REPLICA IDENTITY FULL",
                "INSERT INTO q VALUES (1, 1), (2, 2), (2, 2)");
        Db target = to.fresh(PARENT, child);
        Copy copy = JdbcSync.copy(source.source("*")).to(target.sink());
        try {
            Logs.catchUp(copy);
            // A changed key has the changes applied in their order.
            source.run("DELETE FROM p WHERE id = 2; UPDATE p SET id = 5 WHERE id = 4");
            Logs.catchUp(copy);
            same(source, target);
            target.run("DELETE FROM q WHERE p = 1");
            source.run("DELETE FROM q WHERE p = 1");
            assertThatThrownBy(() -> Logs.catchUp(copy)).hasMessageContaining("lacks the row");
        } finally {
            Logs.release(copy);
        }
    }

    @ParameterizedTest
    @CsvSource({"SET NULL, SET NULL, true", "CASCADE, SET NULL, true", "SET NULL, CASCADE, false"})
    void aChildWithoutAKeyEndsAsInTheSourceOrStopsTheJob(String theirs, String ours, boolean arrives) {
        String child =
                "CREATE TABLE q (id int, p int, CONSTRAINT belongs FOREIGN KEY (p) REFERENCES p (id) ON DELETE %s)";
        Db source = Logs.source(
                Server.POSTGRESQL,
                PARENT,
                child.formatted(theirs),
                ROWS,
                "ALTER TABLE q REPLICA IDENTITY FULL",
                "INSERT INTO q VALUES (2, 2)",
                "CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.id = 9; RETURN NEW; END'",
                "CREATE TRIGGER touch BEFORE UPDATE ON q FOR EACH ROW EXECUTE FUNCTION touch()");
        Db target = Server.POSTGRESQL.fresh(PARENT, child.formatted(ours));
        Copy copy = JdbcSync.copy(source.source("*")).to(target.sink());
        try {
            Logs.catchUp(copy);
            source.run("DELETE FROM p WHERE id = 2; UPDATE p SET id = 5 WHERE id = 4");
            if (arrives) {
                Logs.catchUp(copy);
                same(source, target);
            } else {
                assertThatThrownBy(() -> Logs.catchUp(copy)).hasMessageContaining("lacks the row");
            }
        } finally {
            Logs.release(copy);
        }
    }

    @Test
    void anOrphanOfTheSourceKeepsNoOtherKeyFromComingBack() {
        String other = "CREATE TABLE r (id int PRIMARY KEY, p int, CONSTRAINT holds FOREIGN KEY (p) REFERENCES p (id))";
        Db source = Logs.source(
                Server.MARIADB, PARENT, CHILD, other, "SET foreign_key_checks = 0", "INSERT INTO q VALUES (1, 9)");
        Db target = Server.POSTGRESQL.fresh(PARENT, CHILD, other);
        assertThatThrownBy(() -> Logs.catchUp(copy(source, target))).hasMessageContainingAll("belongs", "mend that");
        assertThatThrownBy(() -> target.run("INSERT INTO r VALUES (1, 9)")).hasMessageContaining("holds");
        source.run("DELETE FROM q");
        Logs.catchUp(copy(source, target));
        same(source, target);
    }

    @Test
    void aUserWhoMayNotDropTheKeyIsToldOfTheRowAndTheRight() {
        Db source = Logs.source(Server.MARIADB, PARENT, CHILD, ROWS);
        Db target = Server.POSTGRESQL.fresh(PARENT, CHILD);
        Db writer = target.newUser("GRANT ALL ON SCHEMA public", "GRANT ALL ON p, q");
        meanwhile(1, () -> source.run("INSERT INTO p VALUES (0, 0)", "INSERT INTO q VALUES (2, 0)"));
        assertThat(Jobs.warnings(() -> assertThatThrownBy(() -> Logs.catchUp(copy(source, writer)))
                        .hasMessageContainingAll("belongs", "--restart")))
                .anyMatch(warning -> warning.contains("could not be dropped"))
                .noneMatch(warning -> warning.contains("is dropped"));
    }

    @Test
    void aChangeThatIsRefusedAfterAQuietCopyHasNoTableReadAgain() {
        Db source = Logs.source(Server.MARIADB, PARENT, ROWS);
        Db target = Server.POSTGRESQL.fresh(PARENT, "ALTER TABLE p ADD CONSTRAINT small CHECK (n < 9)");
        Logs.catchUp(copy(source, target));
        source.run("INSERT INTO p VALUES (9, 9)");
        assertThat(Jobs.warnings(() -> assertThatThrownBy(() -> Logs.catchUp(copy(source, target)))
                        .hasMessageContaining("small")))
                .noneMatch(warning -> warning.contains("read again"));
    }

    @Test
    void aSequenceOfNoColumnIsMovedOnOrWarnedOf() {
        Db source = Logs.source(Server.MARIADB, PARENT, "CREATE SEQUENCE s NOCACHE", "SELECT SETVAL(s, 70)");
        Db target = Server.POSTGRESQL.fresh(PARENT, "CREATE SEQUENCE s");
        assertThat(Jobs.warnings(
                        () -> Logs.catchUp(JdbcSync.copy(source.source("*")).to(target.sink()))))
                .anyMatch(warning -> warning.contains("sequence public.s is not moved"));
        Copy keeping = JdbcSync.copy(source.source("*")).to(target.sink().option("keep", "defaults"));
        assertThat(Jobs.warnings(() -> Jobs.with(context -> keeping.cutover(context, new Progress()))))
                .noneMatch(warning -> warning.contains("is not moved"));
        assertThat(target.one("SELECT nextval('s')")).isEqualTo("71");
    }

    @Test
    void aCutoverListsTheRulesThatTheSourceHasGainedMeanwhile() {
        Db source = Logs.source(Server.MARIADB, PARENT, CHILD, ROWS);
        Copy copy = JdbcSync.copy(source.source("*"))
                .to(Server.POSTGRESQL.fresh().sink().option("keep", "all"));
        Logs.catchUp(copy);
        source.run("ALTER TABLE p ADD CONSTRAINT small CHECK (n < 9)");
        Progress progress = new Progress();
        Jobs.with(context -> copy.cutover(context, progress));
        assertThat(progress.leftBehind()).extracting(LeftBehind::name).containsExactly("p.small");
    }

    @Test
    void aUniqueValueThatMovesBetweenChunksArrives() {
        Db source = Logs.source(Server.MARIADB, PARENT, CHILD, ROWS);
        Db target = Server.POSTGRESQL.fresh(PARENT, CHILD);
        meanwhile(1, () -> source.run("DELETE FROM p WHERE id = 1", "INSERT INTO p VALUES (5, 1)"));
        assertThat(Jobs.warnings(() -> Logs.catchUp(copy(source, target))))
                .anyMatch(warning -> warning.contains("will be compared"));
        same(source, target);
    }
}
