package io.jdbcsync.lab;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** A real server: at the URL in JDBCSYNC_TEST_NAME, or else in a container. Without either, its tests fail in CI and are skipped elsewhere. */
public enum Server {
    POSTGRESQL(
            "postgres:17",
            5432,
            "jdbc:postgresql://%s/postgres?user=postgres&password=labPassw0rd",
            "POSTGRES_PASSWORD=labPassw0rd"),
    MARIADB(
            "mariadb:11.4",
            3306,
            "jdbc:mariadb://%s/lab?user=root&password=labPassw0rd",
            "MARIADB_ROOT_PASSWORD=labPassw0rd",
            "MARIADB_DATABASE=lab"),
    MYSQL(
            "mysql:8.4",
            3306,
            "jdbc:mysql://%s/lab?user=root&password=labPassw0rd",
            "MYSQL_ROOT_PASSWORD=labPassw0rd",
            "MYSQL_DATABASE=lab"),
    ORACLE(
            "gvenzl/oracle-free:23-slim-faststart",
            1521,
            "jdbc:oracle:thin:lab/labPassw0rd@//%s/FREEPDB1",
            "ORACLE_PASSWORD=labPassw0rd",
            "APP_USER=lab",
            "APP_USER_PASSWORD=labPassw0rd"),
    OCEANBASE(
            "oceanbase/oceanbase-ce:4.3.5-lts",
            2881,
            "jdbc:oceanbase://%s/test?user=root@test&password=labPassw0rd",
            "MODE=slim",
            "OB_TENANT_PASSWORD=labPassw0rd"),
    SQLSERVER("", 0, ""),
    SNOWFLAKE("", 0, "");

    private final String image;
    private final int port;
    private final String template;
    private final List<String> environment;
    private String url;

    Server(String image, int port, String template, String... environment) {
        this.image = image;
        this.port = port;
        this.template = template;
        this.environment = List.of(environment);
    }

    /** Those that run almost anywhere, less MySQL where it does not and CI is not asking. */
    public static List<Server> available() {
        return Stream.of(POSTGRESQL, MARIADB, MYSQL)
                .filter(server -> !server.url().isEmpty() || System.getenv("CI") != null)
                .toList();
    }

    /** The database that the URL names, as the user that it names. */
    public Db shared() {
        require(!url().isEmpty(), compareTo(MYSQL) <= 0, "there is no " + this);
        return new Db(url());
    }

    public static void require(boolean present, boolean inCi, String otherwise) {
        assertThat(present || !inCi || System.getenv("CI") == null)
                .as(otherwise)
                .isTrue();
        assumeTrue(present, otherwise);
    }

    private synchronized String url() {
        if (url == null) {
            url = requireNonNullElse(System.getenv("JDBCSYNC_TEST_" + name()), "container");
            // The large images start only where the variable says container.
            boolean wanted = compareTo(MYSQL) <= 0 || System.getenv("JDBCSYNC_TEST_" + name()) != null;
            url = !url.equals("container")
                    ? url
                    : wanted
                                    && !image.isEmpty()
                                    && DockerClientFactory.instance().isDockerAvailable()
                            ? start()
                            : "";
        }
        return url;
    }

    private String start() {
        GenericContainer<?> container = new GenericContainer<>(image)
                .withExposedPorts(port)
                .waitingFor(Wait.forListeningPort())
                .withStartupTimeout(Duration.ofMinutes(8));
        environment.forEach(setting -> container.addEnv(setting.split("=")[0], setting.split("=")[1]));
        if (this == POSTGRESQL) {
            container.setCommand("postgres", "-c", "max_prepared_transactions=50", "-c", "fsync=off");
        }
        container.withCreateContainerCmdModifier(command -> command.getHostConfig()
                .withPortBindings(com.github.dockerjava.api.model.PortBinding.parse("127.0.0.1::" + port)));
        container.start();
        Db db = new Db(template.formatted("127.0.0.1:" + container.getMappedPort(port)));
        Jobs.await(Duration.ofMinutes(8), () -> db.run() != null);
        return db.url();
    }

    /** A new, empty database, as a user who owns it and has no right over the server. */
    public Db fresh(String... statements) {
        return shared().newDatabase().run(statements);
    }
}
