package io.jdbcsync.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Server;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** A real Solr 9, started from the unpacked distribution that the variable names. Its own jars are the driver. */
@EnabledIfEnvironmentVariable(named = "JDBCSYNC_TEST_SOLR_FOLDER", matches = ".+")
class SolrIT {
    private static final String DRIVER =
            "(solr-(solrj|api)|zookeeper|http|netty|jetty|commons-math|metrics-core|snappy).*\\.jar";

    @TempDir
    Path folder;

    private final Path solr = Path.of(System.getenv("JDBCSYNC_TEST_SOLR_FOLDER"));

    private static int post(String url, String json) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    private Program copy(int port, Db target, Object... what) throws IOException {
        Path drivers = Files.createTempDirectory(folder, "drivers");
        try (Stream<Path> files = Files.walk(solr.resolve("server"))) {
            for (Path jar : files.filter(file -> file.getFileName().toString().matches(DRIVER))
                    .toList()) {
                Files.copy(jar, drivers.resolve(jar.getFileName()), java.nio.file.StandardCopyOption.REPLACE_EXISTING);
            }
        }
        // The embedded ZooKeeper listens a thousand ports up.
        return Program.jdbcsync(
                folder,
                Map.of("JDBCSYNC_DRIVERS", drivers.toString()),
                "copy",
                "--from",
                "jdbc:solr://127.0.0.1:" + (port + 1000) + "?collection=books",
                "--to",
                target.url(),
                what);
    }

    @Test
    void aCollectionAndAQueryAreCopied() throws Exception {
        int port = Program.freePort();
        Path home = Files.createDirectory(folder.resolve("home"));
        Files.copy(solr.resolve("server/solr/zoo.cfg"), home.resolve("zoo.cfg"));
        Map<String, String> settings = Map.of(
                "SOLR_JETTY_HOST",
                "127.0.0.1",
                "SOLR_ZK_EMBEDDED_HOST",
                "127.0.0.1",
                "SOLR_HOST",
                "127.0.0.1",
                "SOLR_MODULES",
                "sql",
                "SOLR_HOME",
                home.toString(),
                "SOLR_LOGS_DIR",
                folder.toString(),
                "SOLR_PID_DIR",
                folder.toString());
        try (Program server =
                new Program(folder, settings, solr.resolve("bin/solr"), "start", "-f", "-c", "--force", "-p", port)) {
            String address = "http://127.0.0.1:" + port;
            server.until(() -> post(address + "/api/collections", "{\"name\":\"books\",\"numShards\":2}") == 200
                    || post(address + "/solr/books/update", "[]") == 200);
            String books = IntStream.range(1, 2000)
                    .mapToObj(id -> ",{\"id\":%d,\"title_s\":\"书 😀\",\"pages_l\":%d}".formatted(id, id))
                    .collect(joining());
            assertThat(post(address + "/solr/books/update?commit=true", "[{\"id\":0}" + books + "]"))
                    .isEqualTo(200);

            Db target = Server.POSTGRESQL.fresh();
            copy(port, target, "--table", "books").exits(0);
            assertThat(target.one(
                            "SELECT count(DISTINCT id), count(title_s), max(title_s), sum(pages_l::int) FROM books"))
                    .isEqualTo("2000|1999|书 😀|1999000");
            copy(port, target, "--source", "query=SELECT id FROM books WHERE pages_l > 1997", "--sink", "table=thick")
                    .exits(0);
            assertThat(target.rows("SELECT id FROM thick ORDER BY id")).containsExactly("1998", "1999");
        }
    }
}
