package io.jdbcsync.verify;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Relay;
import io.jdbcsync.lab.Server;
import io.jdbcsync.run.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Neither the servers' hashes nor our own miss a difference, and equal tables cost no transfer. */
class HashesIT {
    // Two columns' type, their values in the source, and their values in the target.
    private static final List<String> EVERYWHERE = List.of(
            "int | 1, 2 | 2, 1",
            "int | 7, 7 | 8, 8",
            "int | 0, NULL | NULL, 0",
            "int | 1, 23 | 12, 3",
            "bigint | 0, 1 | 4294967297, 1",
            "bigint | 0, 1 | NULL, 1",
            "bigint | 0, 1 | -1, 1",
            "decimal(9,2) | 1.5, 1 | -1.5, 1",
            "double precision | 0.1, 1 | 0.10000000000000002, 1",
            "date | '2020-01-01', NULL | NULL, '2020-01-01'",
            "varchar(20) | 'a', 'b' | 'A', 'b'",
            "varchar(20) | 'a', 'b' | 'a ', 'b'",
            "varchar(20) | 'a', 'b' | 'b', 'a'",
            "varchar(20) | 'a,', 'b' | 'a', ',b'",
            "varchar(20) | '', 'b' | NULL, 'b'",
            "varchar(20) | NULL, '' | '', NULL",
            "varchar(20) | 'NULL', 'b' | NULL, 'b'",
            "text | 'a', NULL | 'A', NULL",
            "text | '', NULL | NULL, ''",
            "varchar(20) | '123456789', 'b' | '123456780', 'b'");
    private static final List<String> POSTGRESQL = List.of(
            "float8 | '0', 1 | '-0', 1",
            "real | '0', 1 | '-0', 1",
            "numeric | 'NaN', 1 | NULL, 1",
            "boolean | false, NULL | NULL, false",
            "bytea | '', NULL | NULL, ''",
            // PostgreSQL's own hash folds these two into one.
            "timestamp | '2000-01-01', NULL | '2000-01-01 01:11:34.967297', NULL",
            "date | 'infinity', NULL | '-infinity', NULL",
            "interval | '1 month', NULL | '30 days', NULL",
            "interval | '1 day', NULL | '24 hours', NULL",
            "numeric | 1.0, NULL | 1.00, NULL",
            "bpchar | 'a ', NULL | 'a', NULL",
            "int[] | '{NULL}', NULL | '{}', NULL");
    private static final List<String> MYSQL = List.of(
            "float | 1.0000001, 1 | 1, 1",
            "json | '[1]', NULL | '[2]', NULL",
            "blob | x'ff', NULL | x'fe', NULL",
            "varchar(9) CHARSET latin1 | 'é', NULL | 'è', NULL",
            "varchar(9) CHARSET utf16 | 'é', NULL | 'è', NULL",
            "varbinary(9) | x'00', NULL | '', NULL",
            "bit(8) | 44, NULL | NULL, 44",
            "datetime(6) | '2020-01-01', NULL | '2020-01-01 00:00:00.000001', NULL",
            "time(6) | '01:00:00', NULL | '-01:00:00', NULL",
            "enum('', 'a') | '', NULL | NULL, ''");

    @Test
    void theHashesOfTwoColumnsDoNotCancel() {
        String table = "CREATE TABLE t (id int PRIMARY KEY, a int, b bigint)";
        Db source = Server.POSTGRESQL.fresh(table, "INSERT INTO t VALUES (1, -3, 2)");
        Db target = Server.POSTGRESQL.fresh(table, "INSERT INTO t VALUES (1, NULL, NULL)");
        assertThat(Jobs.verify(source.source("t"), target.sink()).get(0).different())
                .isEqualTo(1);
    }

    /** One table with two columns and one row for each case; a row's other columns are NULL. */
    private static Db table(Server server, List<String> cases, int side) {
        List<String[]> parts =
                cases.stream().map(line -> line.split(" \\| ", -1)).toList();
        return server.fresh(IntStream.range(0, parts.size())
                        .mapToObj(i -> ", a%1$d %2$s, b%1$d %2$s".formatted(i, parts.get(i)[0]))
                        .collect(joining("", "CREATE TABLE t (id int PRIMARY KEY", ")")))
                .run(IntStream.range(0, parts.size())
                        .mapToObj(i ->
                                "INSERT INTO t (id, a%1$d, b%1$d) VALUES (%1$d, %2$s)".formatted(i, parts.get(i)[side]))
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, POSTGRESQL", "MARIADB, MARIADB", "MYSQL, MYSQL", "MARIADB, POSTGRESQL"})
    void eachDifferenceShowsInAChunkOfItsOwn(Server from, Server to) {
        List<String> cases = new ArrayList<>(EVERYWHERE);
        cases.addAll(from != to ? List.of() : from == Server.POSTGRESQL ? POSTGRESQL : MYSQL);
        Db source = table(from, cases, 1);
        assertThat(Jobs.verify(
                                source.source("t").splitSize(1),
                                table(to, cases, 2).sink())
                        .get(0)
                        .different())
                .isEqualTo(cases.size());
        assertThat(Jobs.verify(source.source("t"), table(to, cases, 1).sink())
                        .get(0)
                        .left())
                .isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, PRIMARY KEY (id)",
        "POSTGRESQL, CHECK (id > 0)",
        "MARIADB, PRIMARY KEY (name)",
        "MYSQL, PRIMARY KEY (id)"
    })
    void equalTablesAreNotReadAndValuesSwappedBetweenRowsShow(Server server, String rule) throws IOException {
        Db source = server.fresh().numbered(1000, false).run("ALTER TABLE t ADD " + rule);
        Db target = server.fresh().numbered(1000, false).run("ALTER TABLE t ADD " + rule);
        List<String> reads = new CopyOnWriteArrayList<>();
        try (Relay relay = new Relay(source)) {
            relay.judge(sent -> {
                if (sent.matches("(?s).*SELECT .id., .name. FROM.*") && !sent.contains("1 = 0")) {
                    reads.add(sent);
                }
                return Relay.Fate.PASS;
            });
            Verdict equal = Jobs.verify(relay.db().source("t").splitSize(300), target.sink())
                    .get(0);
            assertThat(List.of(equal.sourceRows(), equal.targetRows(), equal.left()))
                    .containsExactly(1000L, 1000L, 0L);
            assertThat(reads).isEmpty();

            target.run("DELETE FROM t WHERE id < 3", "INSERT INTO t VALUES (1, 'name 2'), (2, 'name 1')");
            assertThat(Jobs.verify(relay.db().source("t").splitSize(300), target.sink())
                            .get(0)
                            .left())
                    .isPositive();
            assertThat(reads).isNotEmpty();
        }
    }

    @Test
    void theSameBytesInAnotherEncodingAreOtherText() {
        Db target = Server.POSTGRESQL.fresh(Db.table(true), "INSERT INTO t VALUES (1, 'é')");
        String name = Db.unique();
        target.admin()
                .run("CREATE DATABASE " + name + " ENCODING LATIN1 LOCALE 'C' TEMPLATE template0 OWNER "
                        + target.user());
        Db source = new Db(target.url().replace("/" + target.name(), "/" + name))
                .run(Db.table(true), "INSERT INTO t VALUES (1, 'Ã©')");
        assertThat(Jobs.verify(source.source("t"), target.sink()).get(0).different())
                .isOne();
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, 1500", "MARIADB, 1000"})
    void theWidestTablesAreHashed(Server server, int width) {
        String[] table = {
            IntStream.range(0, width).mapToObj(i -> "c" + i + " int").collect(joining(", ", "CREATE TABLE t (", ")")),
            "INSERT INTO t (c7) VALUES (1)"
        };
        Db source = server.fresh(table);
        assertThat(Jobs.verify(
                                source.source("t"),
                                server.fresh(table)
                                        .run("UPDATE t SET c7 = NULL, c900 = 1")
                                        .sink())
                        .get(0)
                        .left())
                .isEqualTo(2);
    }

    @Test
    void aDoubleIsTheSameHoweverItIsSpelt() {
        String rows =
                "INSERT INTO t VALUES (1, 0.00001234), (2, 123456789012345e3), (3, -0.3), (4, 1e15), (5, 0.1234567890123456)";
        String table = "CREATE TABLE t (id int PRIMARY KEY, v double precision)";
        Db target = Server.POSTGRESQL.fresh(table, rows);
        for (Db source : List.of(Server.MARIADB.fresh(table, rows), Db.h2(table, rows))) {
            assertThat(Jobs.verify(source.source("t"), target.sink()).get(0).left())
                    .isZero();
        }
    }
}
