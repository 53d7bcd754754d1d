package io.jdbcsync.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.lab.OwnServer;
import io.jdbcsync.lab.Server;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plays seeded random histories of jobs, people and faults, and checks the promises after every step. */
class HistoriesIT {
    private static final long FIRST = Long.getLong("histories.seed", 1);
    private static final Duration SHRINKING = Duration.ofSeconds(Long.getLong("histories.shrinkSeconds", 60));
    private static final Level LEVEL = Logger.getLogger("").getLevel();

    private final Queue<String> broken = new ConcurrentLinkedQueue<>();
    private final AtomicInteger played = new AtomicInteger();

    /** Hundreds of runs fail on purpose, and their logs would bury the script. */
    @BeforeAll
    static void hush() {
        Logger.getLogger("").setLevel(Level.OFF);
    }

    @AfterAll
    static void speak() {
        Logger.getLogger("").setLevel(LEVEL);
    }

    @Test
    void thePromisesHoldAfterEveryStep() throws Exception {
        Server.POSTGRESQL.shared();
        play(Integer.getInteger("histories.count", 60), Integer.getInteger("histories.threads", 3), null, null);
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, synchronous_commit=off", "MARIADB, innodb-flush-log-at-trx-commit=0"})
    void andOnATargetThatCommitsLazilyAndCrashes(Server kind, String setting) throws Exception {
        try (OwnServer lazy = new OwnServer(kind, setting)) {
            play(Integer.getInteger("histories.crashes", 2), 1, kind, lazy);
        }
    }

    private void play(int count, int threads, Server kind, OwnServer lazy) throws Exception {
        Queue<Long> seeds = new ConcurrentLinkedQueue<>(
                LongStream.range(FIRST, FIRST + count).boxed().toList());
        Callable<Void> worker = () -> {
            try (Lab lab = new Lab(lazy)) {
                for (Long seed = seeds.poll(); seed != null; seed = seeds.poll()) {
                    play(seed, new Histories(seed, Server.available(), kind).make(), lab);
                    int number = played.incrementAndGet();
                    if (number % 50 == 0 || number == count) {
                        System.out.println(number + " histories, " + broken.size() + " broken: " + History.TALLY);
                    }
                }
            }
            return null;
        };
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            for (Future<Void> done : pool.invokeAll(Collections.nCopies(threads, worker))) {
                done.get();
            }
        } finally {
            pool.shutdownNow();
        }
        assertThat(broken).as("the output has each one's script").isEmpty();
    }

    private void play(long seed, History history, Lab lab) throws SQLException {
        History.Finding found = history.play(lab).orElse(null);
        if (found != null) {
            // Shrinking is slow, and the first few say enough.
            Duration patience = broken.size() < 3 ? SHRINKING : Duration.ZERO;
            broken.add("seed " + seed + ": " + found.rule());
            String script = new Shrinker(lab, history, found, patience).shrink().script();
            System.out.println("# seed " + seed + "\n" + script + "\n");
        }
    }
}
