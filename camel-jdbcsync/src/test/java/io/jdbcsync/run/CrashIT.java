package io.jdbcsync.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.camel.Copy;
import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Relay;
import io.jdbcsync.lab.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The process dies at each step of a run's life in turn, just before the server hears it and just after. */
class CrashIT {
    private static final Pattern STEP = Pattern.compile(
            "(INSERT INTO|UPDATE|DELETE FROM) jdbcsync_|COMMIT|PREPARE|TRUNCATE|(ALTER|CREATE|DROP) (TABLE|INDEX)");
    private static final Db SOURCE = Db.h2().numbered(20, true).run("CREATE INDEX by_name ON t (name)");
    // A dying run mostly waits.
    private static final int WORKERS = 6;

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, DROP_DATA, true", "MARIADB, REPLACE_DATA, false", "POSTGRESQL MARIADB, DROP_DATA, false"})
    void aResumedRunHoldsEachRowOnce(String servers, String mode, boolean fromNothing) {
        AtomicInteger crashes = new AtomicInteger();
        Runnable worker = () -> {
            try (Scene scene = new Scene(servers, mode, fromNothing)) {
                for (boolean struck = true; struck; ) {
                    struck = scene.crashAndResume(crashes.getAndIncrement());
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        Stream.generate(() -> CompletableFuture.runAsync(worker, work -> new Thread(work).start()))
                .limit(WORKERS)
                .toList()
                .forEach(CompletableFuture::join);
        assertThat(crashes.get()).isGreaterThan(30);
    }

    private static final class Scene implements AutoCloseable {
        private final List<Db> targets;
        private final List<Relay> relays = new ArrayList<>();
        private final String mode;
        private final boolean fromNothing;

        Scene(String servers, String mode, boolean fromNothing) throws IOException {
            this.mode = mode;
            this.fromNothing = fromNothing;
            targets = Arrays.stream(servers.split(" "))
                    .map(name -> Server.valueOf(name).fresh())
                    .toList();
            for (Db target : targets) {
                relays.add(new Relay(target));
            }
            copy("the one that makes the ledger");
        }

        private void copy(String runId) {
            Copy copy = JdbcSync.copy(
                            SOURCE.source("t").splitSize(10).parallelism(1).runId(runId))
                    .atomic(relays.size() > 1);
            relays.forEach(relay -> copy.to(
                    relay.db().sink().option("dataSaveMode", mode).maxRetries(0).connectTimeoutMs(2000)));
            Jobs.run(copy);
        }

        /** Answers whether the run came as far as the step. */
        boolean crashAndResume(int crash) {
            targets.forEach(target -> target.run(
                    fromNothing
                            ? new String[] {"DROP SCHEMA public CASCADE", "CREATE SCHEMA public"}
                            : new String[] {"DROP TABLE t", Db.table(false), "INSERT INTO t VALUES (1, 'old')"}));
            String runId = "crash " + crash;
            boolean struck =
                    crash(crash / 2, crash % 2 == 0 ? Relay.Fate.LOSE_QUESTION : Relay.Fate.LOSE_ANSWER, runId);
            copy(runId);
            for (Db target : targets) {
                assertThat(target.one("SELECT count(*), count(DISTINCT id), min(name), max(name) FROM t"))
                        .as(runId)
                        .isEqualTo("20|20|name 1|name 9");
            }
            if (fromNothing) {
                assertThat(targets.get(0).one("SELECT count(*) FROM pg_indexes WHERE tablename = 't'"))
                        .as(runId)
                        .isEqualTo("2");
            } else if (targets.size() > 1) {
                assertThat(targets.get(0).rows("SELECT gid FROM pg_prepared_xacts WHERE database = current_database()"))
                        .as(runId)
                        .isEmpty();
            }
            return struck;
        }

        private boolean crash(int step, Relay.Fate fate, String runId) {
            AtomicInteger steps = new AtomicInteger();
            AtomicBoolean dead = new AtomicBoolean();
            for (Relay relay : relays) {
                relay.onLoss(() -> {
                    relays.forEach(Relay::kill);
                    dead.set(true);
                });
                relay.judge(
                        text -> STEP.matcher(text).find() && steps.getAndIncrement() == step ? fate : Relay.Fate.PASS);
            }
            Throwable failure = org.assertj.core.api.Assertions.catchThrowable(() -> copy(runId));
            boolean struck = steps.get() > step;
            assertThat(struck ? null : failure).isNull();
            Jobs.await(Duration.ofSeconds(10), () -> dead.get() == struck);
            relays.forEach(relay -> relay.judge(text -> Relay.Fate.PASS));
            return struck;
        }

        @Override
        public void close() throws IOException {
            for (Relay relay : relays) {
                relay.close();
            }
        }
    }
}
