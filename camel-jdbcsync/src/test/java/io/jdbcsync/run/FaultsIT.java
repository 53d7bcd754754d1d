package io.jdbcsync.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.camel.Copy;
import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Relay;
import io.jdbcsync.lab.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(120)
class FaultsIT {
    private static final Db SOURCE = Db.h2().numbered(1000, true);

    /** The fate meets the first packet that follows a chunk's receipt and holds the word. */
    private static Function<String, Relay.Fate> once(String word, Relay.Fate fate, AtomicBoolean struck) {
        AtomicBoolean filed = new AtomicBoolean();
        return text -> {
            filed.compareAndSet(false, text.contains("INSERT INTO jdbcsync_receipt"));
            return filed.get() && text.contains(word) && struck.compareAndSet(false, true) ? fate : Relay.Fate.PASS;
        };
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, COMMIT, LOSE_ANSWER",
        "MARIADB, COMMIT, LOSE_ANSWER",
        "MYSQL, commit, LOSE_ANSWER",
        "POSTGRESQL, COMMIT, LOSE_QUESTION",
        "POSTGRESQL, COMMIT, FREEZE",
        "MARIADB, COMMIT, FREEZE"
    })
    void theRunOutlivesABrokenConnection(Server server, String word, Relay.Fate fate) throws IOException {
        Db target = server.fresh(Db.table(false));
        AtomicBoolean struck = new AtomicBoolean();
        try (Relay relay = new Relay(target)) {
            relay.judge(once(word, fate, struck));
            Jobs.copy(
                    SOURCE.source("t").splitSize(250).parallelism(1),
                    relay.db().sink().networkTimeoutSec(2));
        }
        assertThat(struck).isTrue();
        target.holdsEachOnce(1000);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void twoStartersShareOneRun(Server server) {
        Db target = server.fresh(Db.table(false));
        Runnable copy = () -> Jobs.copy(
                SOURCE.source("t").splitSize(50).runId("tonight"), target.sink().option("dataSaveMode", "DROP_DATA"));
        CompletableFuture<Void> twin = CompletableFuture.runAsync(copy, work -> new Thread(work).start());
        copy.run();
        twin.join();
        target.holdsEachOnce(1000);
    }

    @Test
    void aStopIsNoSuccessAndTheNextRunResumes() {
        Db target = Server.POSTGRESQL.fresh(Db.table(false));
        Copy slow = JdbcSync.copy(SOURCE.source("t").splitSize(50).maxRowsPerSecond(200))
                .to(target.sink());
        Jobs.with(context -> context.addRoutes(slow.route()), context -> {
            Jobs.await(
                    Duration.ofSeconds(30),
                    () -> !target.rows("SELECT * FROM t").isEmpty());
            CompletableFuture<?> outcome =
                    CompletableFuture.runAsync(() -> JdbcSync.await(context), work -> new Thread(work).start());
            Jobs.await(
                    Duration.ofSeconds(30), () -> target.rows("SELECT * FROM t").size() > 100);
            context.stop();
            return assertThatThrownBy(outcome::join).hasMessageContaining("stopped");
        });
        assertThat(Jobs.copy(SOURCE.source("t"), target.sink())).isBetween(1L, 899L);
        target.holdsEachOnce(1000);
    }

    @Test
    void aTransactionPastItsLimitWritesNothing() {
        Db target = Server.POSTGRESQL.fresh(Db.table(false));
        assertThatThrownBy(() -> Jobs.copy(
                        SOURCE.source("t").maxRowsPerSecond(300), target.sink().transactionTimeoutSec(1)))
                .hasMessageContaining("transactionTimeoutSec");
        target.holdsEachOnce(0);
    }

    @Test
    void anAtomicChunkReachesAllTargetsOrNone() {
        Db first = Server.POSTGRESQL.fresh(Db.table(false));
        Db second = Server.MARIADB.fresh("CREATE TABLE t (id bigint CHECK (id <> 600), name varchar(40))");
        Copy copy = JdbcSync.copy(SOURCE.source("t").splitSize(250).parallelism(1))
                .to(first.sink())
                .to(second.sink())
                .atomic(true);
        assertThatThrownBy(() -> Jobs.run(copy)).hasMessageContaining("CONSTRAINT");
        first.holdsEachOnce(500);
        second.holdsEachOnce(500);
    }

    @Test
    void aWrongPasswordIsToldAtOnceAndNotShown() {
        Db wrong = new Db(Server.MARIADB.shared().url().replace("labPassw0rd", "notThisOne"));
        assertThatThrownBy(() -> Jobs.copy(SOURCE.source("t"), wrong.sink()))
                .hasMessageContaining("cannot connect")
                .hasMessageNotContaining("notThisOne");
    }
}
