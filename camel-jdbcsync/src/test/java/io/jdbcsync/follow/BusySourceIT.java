package io.jdbcsync.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.camel.Copy;
import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Logs;
import io.jdbcsync.lab.Server;
import io.jdbcsync.run.Progress;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What random histories have found. Source and target share a server, whose open transactions a new slot waits for. */
class BusySourceIT {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, n int UNIQUE)";

    private final Db source = Logs.source(Server.POSTGRESQL, TABLE, "INSERT INTO t VALUES (1, 1), (2, 2)");
    private final Db target = Server.POSTGRESQL.fresh();
    private Copy copy = JdbcSync.copy(source.source("t")).to(target.sink());

    @AfterEach
    void release() {
        Jobs.with(context -> copy.clean(context, true));
    }

    private void catchUp() {
        Jobs.with(context -> copy.catchUp(context, new Progress()));
    }

    private String rows() {
        return target.one("SELECT * FROM t ORDER BY id");
    }

    @Test
    void aRouteFollows() {
        Copy following =
                JdbcSync.copy(source.source("t").option("follow", "true")).to(target.sink());
        Jobs.with(context -> context.addRoutes(following.route()), context -> {
            Jobs.await(Duration.ofMinutes(1), () -> rows().equals("1|1\n2|2"));
            source.run("DELETE FROM t WHERE id = 1");
            Jobs.await(Duration.ofMinutes(1), () -> rows().equals("2|2"));
            return true;
        });
    }

    /** Reading it again would put the table ahead of the others. A spoilt row shows whether that has happened. */
    @Test
    void onlyARewriteHasTheTableReadAgain() {
        catchUp();
        source.run("TRUNCATE t", "INSERT INTO t VALUES (3, 3)");
        catchUp();
        target.run("UPDATE t SET n = 0");
        source.run("VACUUM FULL t");
        catchUp();
        assertThat(rows()).isEqualTo("3|0");
        source.run("ALTER TABLE t ALTER n TYPE int USING n + 1");
        catchUp();
        assertThat(rows()).isEqualTo("3|4");
    }

    @Test
    void aFilteredTargetThatBeganEmptyIsTruncated() {
        copy = JdbcSync.copy(source.source("t"))
                .through(JdbcSync.rows().sql("SELECT * FROM t WHERE id > 1"))
                .to(target.sink());
        catchUp();
        source.run("TRUNCATE t", "INSERT INTO t VALUES (1, 1), (3, 3)");
        catchUp();
        assertThat(rows()).isEqualTo("3|3");
    }

    @Test
    void aRestartTakesOnATableThatIsStillOwedItsKey() {
        copy = JdbcSync.copy(source.source("t"))
                .through(JdbcSync.rows().sql("SELECT id, n, 1 / (n - 2) AS x FROM t"))
                .to(target.sink());
        assertThatThrownBy(this::catchUp).hasMessageContaining("zero");
        source.run("DELETE FROM t WHERE n = 2");
        Copy again = JdbcSync.copy(source.source("t").option("restart", "true"))
                .through(JdbcSync.rows().sql("SELECT id, n, 1 / (n - 2) AS x FROM t"))
                .to(target.sink());
        Jobs.with(context -> again.catchUp(context, new Progress()));
        assertThat(target.rows("SELECT id FROM t")).containsExactly("1");
    }

    @Test
    void aRestartGetsAnUnfinishedCopyPastOlderRowsUniqueValues() {
        target.run(TABLE, "INSERT INTO t VALUES (9, 2)");
        assertThatThrownBy(this::catchUp).hasMessageContaining("--restart");
        copy = JdbcSync.copy(source.source("t").option("restart", "true")).to(target.sink());
        catchUp();
        assertThat(rows()).isEqualTo("1|1\n2|2");
    }

    @Test
    void aDeleteWithoutAKeyTakesTheRowWithItsOwnTrailingSpaces() {
        source.run(
                "CREATE TABLE u (v bpchar)",
                "ALTER TABLE u REPLICA IDENTITY FULL",
                "INSERT INTO u VALUES ('a'), ('a '), ('a')");
        copy = JdbcSync.copy(source.source("u")).to(target.sink());
        catchUp();
        source.run("DELETE FROM u WHERE octet_length(v) = 2");
        catchUp();
        assertThat(target.rows("SELECT octet_length(v) FROM u")).containsExactly("1", "1");
    }
}
