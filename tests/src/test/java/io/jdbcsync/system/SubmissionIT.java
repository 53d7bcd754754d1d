package io.jdbcsync.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.cli.Submission;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What both engines share, on a scheduler that is as wayward as any: each task travels as bytes, and runs twice at once. */
class SubmissionIT {
    @TempDir
    Path folder;

    private final Db source = Server.MARIADB.fresh().numbered(2000, true);
    private final Db target = Server.POSTGRESQL.fresh(Db.table(false));
    private int chunksUntilLoss = Integer.MAX_VALUE;

    private int submit(String... arguments) {
        AtomicInteger left = new AtomicInteger(chunksUntilLoss);
        return Submission.submit(arguments, new Submission.Scheduler() {
            @Override
            public int slots() {
                return 2;
            }

            @Override
            public void run(List<Submission.Task> tasks) {
                CompletableFuture.allOf(Stream.concat(tasks.stream(), tasks.stream())
                                .map(SerializationUtils::clone)
                                .map(task -> CompletableFuture.runAsync(
                                        () -> task.run(rows -> assertThat(left.decrementAndGet())
                                                .isPositive()),
                                        work -> new Thread(work).start()))
                                .toArray(CompletableFuture[]::new))
                        .join();
            }
        });
    }

    private int copy(String... more) {
        return submit(Stream.concat(
                        Stream.of(
                                "--from",
                                source.url(),
                                "--to",
                                target.url(),
                                "--table",
                                "t",
                                "--source",
                                "splitSize=100"),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    @Test
    void speculativeTasksDoubleNothingInTwoTargets() {
        Db second = Server.MARIADB.fresh(Db.table(false));
        assertThat(copy("--to", second.url(), "--atomic")).isZero();
        target.holdsEachOnce(2000);
        second.holdsEachOnce(2000);
    }

    @Test
    void oneMachineResumesWhatAClusterBegan() {
        chunksUntilLoss = 4;
        assertThat(copy()).isEqualTo(1);
        assertThat(Jobs.copy(source.source("t"), target.sink())).isBetween(1L, 1900L);
        target.holdsEachOnce(2000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"transform.yaml", "seatunnel-copy.conf"})
    void aJobFileRuns(String file) {
        assertThat(submit(
                        "-i",
                        "source=" + Shop.fresh().url(),
                        Program.ROOT.resolve("routes/" + file).toString(),
                        "-i",
                        "target=" + target.url()))
                .isZero();
        assertThat(target.rows("SELECT id FROM orders ORDER BY id")).containsExactly("1", "3");
    }

    @Test
    void whatCannotWorkIsRefusedBeforeAnythingIsWritten() {
        assertThat(copy("--source", "snapshot=true")).isEqualTo(2);
        assertThat(copy("--to", Db.h2().url())).isEqualTo(2);
        assertThat(copy("--report", "a.html")).isEqualTo(2);
        assertThat(submit("--from", "file:" + folder, "--to", target.url())).isEqualTo(2);
        for (String file : List.of("increments.yaml", "export.yaml")) {
            assertThat(submit(
                            Program.ROOT.resolve("routes/" + file).toString(),
                            "-i",
                            "source=" + source.url(),
                            "-i",
                            "target=" + target.url(),
                            "-i",
                            "folder=" + folder))
                    .isEqualTo(2);
        }
        assertThat(target.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
                .containsExactly("t");
    }
}
