package io.jdbcsync.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.data.Json;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.camel.util.json.JsonObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandLineIT {
    @TempDir
    Path folder;

    private Program jdbcsync(Object... arguments) {
        return Program.jdbcsync(folder, Map.of(), arguments);
    }

    private static Object[] job(Db source, Db target, String table) {
        return new Object[] {"--from", source.url(), "--to", target.url(), "--table", table, "--json"};
    }

    private static JsonObject first(Program program, String list) {
        return Json.list(program.json().get(list), JsonObject.class).get(0);
    }

    @Test
    void onlyARefreshCountsUnchangedRows() {
        Db target = Server.POSTGRESQL.fresh();
        Object[] job = job(Server.POSTGRESQL.fresh().numbered(1000, true), target, "t");
        assertThat(jdbcsync("copy", job).exits(0).json()).doesNotContainKey("unchanged");
        target.run("UPDATE t SET name = 'other' WHERE id <= 3");

        JsonObject counts = jdbcsync("copy", job).exits(0).json();

        assertThat(List.of(counts.getLong("rows"), counts.getLong("unchanged"))).containsExactly(1000L, 997L);
        target.holdsNumbered(1000);
    }

    @Test
    void aMigrationIsPlannedCopiedAndVerified() {
        Db source = Shop.fresh();
        Db target = Server.MARIADB.fresh();
        Object[] job = job(source, target, "ord*");
        assertThat(first(jdbcsync("plan", job).exits(0), "tables").get("ddl").toString())
                .contains("CREATE TABLE");
        assertThat(target.rows("SHOW TABLES")).isEmpty();
        assertThat(jdbcsync("copy", job, "--report", "copy.html")
                        .exits(0)
                        .json()
                        .getLong("rows"))
                .isEqualTo(3);
        assertThat(Program.read(folder.resolve("copy.html")))
                .contains("Copied 3 rows")
                .doesNotContain("labPassw0rd");
        assertThat(first(jdbcsync("status", "--to", target.url(), "--json").exits(0), "runs")
                        .get("state"))
                .isEqualTo("done");

        target.run("UPDATE orders SET email = '<script>' WHERE id = 2");
        assertThat(first(jdbcsync("verify", job, "--report", "verify.html").exits(1), "tables")
                        .getLong("different"))
                .isEqualTo(1);
        assertThat(Program.read(folder.resolve("verify.html")))
                .contains("&lt;script&gt;")
                .doesNotContain("<script>");
        jdbcsync("verify", job, "--repair").exits(0);
        assertThat(Shop.rows(target, "amt")).isEqualTo(Shop.ALL);
    }

    @Test
    void aFailureIsAFewLinesWithoutThePassword() {
        Db source = Shop.fresh();
        Db locked = new Db(source.url().replace("labPassw0rd", "wrongPassw0rd"));
        assertThat(jdbcsync("copy", job(locked, source, "orders")).exits(1).err())
                .contains("cannot connect")
                .doesNotContain("Passw0rd", "\tat ")
                .hasLineCount(1);
        assertThat(jdbcsync("copy", job(source, locked, "orders"), "--source", "splitSise=1")
                        .exits(2)
                        .err())
                .contains("did you mean splitSize");
        assertThat(jdbcsync("copy", "--from", "jdbc:db2://127.0.0.1:1/x", "--to", source.url(), "--table", "t")
                        .exits(2)
                        .err())
                .contains("com.ibm.db2:jcc", "drivers");
        assertThat(jdbcsync("run", "absent.conf").exits(2).err()).contains("absent.conf: there is no such file");
    }

    @Test
    void aConvertedJobHoldsNoSecret() throws java.io.IOException {
        java.nio.file.Files.writeString(folder.resolve("job.conf"), """
                source { Jdbc { url = "jdbc:h2:mem:a;token=hidden1", table_path = t, properties { passphrase = hidden2 } } }
                sink { Jdbc { url = "jdbc:h2:mem:b", password = hidden3 } }""");
        assertThat(jdbcsync("convert", "job.conf").exits(0).out())
                .contains("JDBCSYNC_PASSWORD_3")
                .doesNotContain("hidden");
    }

    @Test
    void aSignalStopsARunAndTheSameCommandResumesIt() {
        Db source = Server.MARIADB.fresh().numbered(4000, true);
        Db target = Server.POSTGRESQL.fresh(Db.table(false));
        try (Program slow = jdbcsync(
                "copy", job(source, target, "t"), "--source", "splitSize=100", "--source", "maxRowsPerSecond=200")) {
            slow.until(() -> !target.one("SELECT count(*) FROM t").equals("0"));
            slow.handle().destroy();
            slow.exits(1);
        }
        assertThat(jdbcsync("copy", job(source, target, "t")).exits(0).json().getLong("rows"))
                .isBetween(1L, 3999L);
        target.holdsEachOnce(4000);
    }

    @Test
    void largeRowsAndALargeChunkPassThroughASmallHeap() {
        Db source = Server.POSTGRESQL.fresh(
                "CREATE TABLE t AS SELECT n AS id, repeat(md5(n::text), 100000) AS name FROM generate_series(1, 40) n",
                "INSERT INTO t SELECT n, md5(n::text) FROM generate_series(41, 1000000) n");
        Db target = Server.MARIADB.fresh();
        Program.jdbcsync(folder, Map.of("JAVA_OPTS", "-Xmx80m"), "copy", job(source, target, "t"))
                .exits(0);
        String sum = "SELECT count(*), sum(length(name)), max(md5(name)) FROM t";
        assertThat(target.one(sum)).isEqualTo(source.one(sum));
    }

    private Program scheduled(String schedule, Db source, Db target) throws IOException {
        Files.writeString(folder.resolve("my.orders.yml"), """
                - from:
                    uri: jdbcsync:auto?url=RAW({{source}})&table=orders&cursorColumn=updated&%s
                    steps:
                      - to: jdbcsync:auto?url=RAW({{target}})
                """.formatted(schedule));
        return jdbcsync("run", "my.orders.yml", "-i", "source=" + source.url(), "-i", "target=" + target.url());
    }

    @Test
    void aScheduleWithARepeatCountEnds() throws IOException {
        Db target = Server.POSTGRESQL.fresh();
        assertThat(scheduled("delay=10&repeatCount=2", Shop.fresh(), target)
                        .exits(0)
                        .err())
                .contains("3 rows", "my_orders.yaml")
                .doesNotContain("until stopped", "route.yaml");
        assertThat(Shop.rows(target, "amt")).isEqualTo(Shop.ALL);
        assertThat(scheduled("delay=10&repeatCount=2", Server.POSTGRESQL.fresh(), target)
                        .exits(1)
                        .err())
                .contains("error:", "orders");
    }

    @Test
    void eachScheduledRunHasItsTimedLine() throws IOException {
        Db target = Server.POSTGRESQL.fresh();
        assertThat(scheduled("delay=10&repeatCount=2", Shop.fresh(), target)
                        .exits(0)
                        .err()
                        .lines())
                .filteredOn(line -> line.matches("\\d{4}-\\S+Z the route .* copied \\d+ rows in .* s"))
                .hasSize(2);
        assertThat(scheduled("delay=10&repeatCount=2", Server.POSTGRESQL.fresh(), target)
                        .exits(1)
                        .err()
                        .lines())
                .filteredOn(line -> line.contains("error:"))
                .hasSize(2)
                .allMatch(line -> line.matches("\\d{4}-\\S+Z error: .*orders.*"));
    }

    private static List<JsonObject> log(Program program) {
        List<JsonObject> lines = program.err().lines().map(Json::object).toList();
        assertThat(lines).isNotEmpty().allSatisfy(line -> assertThat(line).containsKeys("time", "level", "message"));
        return lines;
    }

    @Test
    void aMachineCanReadTheLogAndEveryFailure() {
        Db source = Shop.fresh();
        Object[] job = job(source, Server.MARIADB.fresh(), "orders");
        List<JsonObject> lines =
                log(jdbcsync("copy", job, "--log", "json", "--verbose").exits(0));
        assertThat(lines.get(lines.size() - 1).getLong("rows")).isEqualTo(3);
        Program mistake = jdbcsync("copy", "--tabel", "t", job, "--log=json").exits(2);
        assertThat(log(mistake).get(0).getString("level")).isEqualTo("error");
        assertThat(mistake.json().getString("error")).contains("--tabel");
        Program refused = jdbcsync("plan", job, "--sink", "table=absent", "--sink", "schemaSaveMode=IGNORE")
                .exits(1);
        assertThat(refused.json()).containsKeys("tables", "error");
        assertThat(jdbcsync("clean", job).exits(0).json())
                .doesNotContainKey("error")
                .containsEntry("known", true);
    }

    @Test
    void aSignalBetweenRunsIsNoError() throws IOException {
        Db target = Server.POSTGRESQL.fresh();
        try (Program idle = scheduled("delay=1000&initialDelay=3600000", Shop.fresh(), target)) {
            idle.until(() -> idle.err().contains("running until stopped"));
            idle.handle().destroy();
            assertThat(idle.exits(1).err()).endsWith("\nstopped\n").doesNotContain("error");
        }
    }

    @Test
    void aVerifyThatComparesNothingFails() throws IOException {
        Files.createFile(Files.createDirectory(folder.resolve("in")).resolve("a.csv"));
        Program verify = jdbcsync(
                "verify", "--from", "file:in", "--to", Server.POSTGRESQL.fresh().url(), "--json");
        assertThat(verify.exits(1).json().toJson()).contains("nothing was compared");
    }
}
