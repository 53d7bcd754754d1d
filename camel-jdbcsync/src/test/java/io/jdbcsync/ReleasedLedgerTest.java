package io.jdbcsync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.camel.Copy;
import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.ledger.RunEntry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What release 0.1.0 stored is taken up. Each job finds its run only if its id, and its receipts' ids, are as they were. */
class ReleasedLedgerTest {
    private static final String URL = "jdbc:h2:mem:format1_%s;DB_CLOSE_DELAY=-1;DATABASE_TO_LOWER=TRUE";

    private final Db source = new Db(URL.formatted("source"));
    private final Db target = new Db(URL.formatted("target"));

    @TempDir
    Path folder;

    @BeforeEach
    void restore() throws IOException {
        try (InputStream script = getClass().getResourceAsStream("/ledger/format-1.sql")) {
            target.run(
                    "DROP ALL OBJECTS", new String(script.readAllBytes(), UTF_8).replace("FOLDER", folder.toString()));
        }
        source.run("DROP ALL OBJECTS");
        for (String table : List.of("unfinished", "cursored")) {
            source.run(
                    "CREATE TABLE " + table
                            + " (id bigint PRIMARY KEY, name varchar(40)) AS SELECT \"X\", 'name ' || \"X\" FROM SYSTEM_RANGE(1, 8)");
        }
    }

    private void holds(String table, int rows) {
        assertThat(target.rows("SELECT id FROM " + table + " ORDER BY id"))
                .isEqualTo(
                        IntStream.rangeClosed(1, rows).mapToObj(String::valueOf).toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT 1", "DELETE FROM jdbcsync_done"})
    void anUnfinishedRunResumesByItsMarksOrItsReceipts(String change) {
        target.run(change);
        Copy copy = JdbcSync.copy(source.source("unfinished").whereCondition("WHERE id > 0"))
                .through(JdbcSync.rows()
                        .sql("SELECT id, name FROM t WHERE id < 100")
                        .cast("id", "bigint")
                        .rename("name", "name")
                        .select("id", "name")
                        .filter(row -> true))
                .to(target.sink());
        assertThat(Jobs.run(copy).rows()).isEqualTo(4);
        holds("unfinished", 8);
    }

    @Test
    void aCursorGoesOnFromItsMark() {
        source.run("INSERT INTO cursored VALUES (9, 'new')");
        assertThat(Jobs.copy(source.source("cursored").cursorColumn("id"), target.sink()))
                .isEqualTo(1);
        holds("cursored", 9);
    }

    @Test
    void aLoadedFileStaysLoaded() throws IOException {
        Files.writeString(folder.resolve("a.csv"), "id,name\n1,a\n");
        Files.writeString(folder.resolve("b.csv"), "id,name\n2,b\n");
        assertThat(Jobs.copy(
                        JdbcSync.source("file:" + folder).jobName("files"),
                        target.sink().table("loaded")))
                .isEqualTo(1);
        holds("loaded", 2);
    }

    @Test
    void statusReadsItAndWritesNothing() {
        assertThat(Jobs.<List<RunEntry>>with(context -> JdbcSync.status(context, target.sink())))
                .extracting(RunEntry::state)
                .containsExactly(RunEntry.State.DONE, RunEntry.State.DONE, RunEntry.State.FAILED);
        assertThat(target.one("SELECT max(version) FROM jdbcsync_format")).isEqualTo("1");
    }
}
