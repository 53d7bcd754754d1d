package io.jdbcsync.read;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.camel.SourceBuilder;
import io.jdbcsync.data.Rows;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Server;
import io.jdbcsync.options.SourceOptions;
import io.jdbcsync.run.Progress;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/** For any keys, the chunks hold each row exactly once. The real servers do the comparing. */
class ChunksIT {
    private static final Map<Server, Db> DATABASES = new ConcurrentHashMap<>();

    /** A key column's type in PostgreSQL and in MySQL, with literals for it. */
    record Keys(String postgresql, String mysql, List<String> literals) {}

    private static Arbitrary<Keys> of(String postgresql, String mysql, Arbitrary<?> values) {
        return values.map(value -> value instanceof Number
                        ? value.toString()
                        : "'" + value.toString().replace("'", "''") + "'")
                .injectDuplicates(0.3)
                .injectNull(0.1)
                .map(String::valueOf)
                .list()
                .ofMinSize(0)
                .ofMaxSize(150)
                .map(literals -> new Keys(postgresql, mysql, literals));
    }

    @Provide
    Arbitrary<Keys> keys() {
        Arbitrary<String> text =
                Arbitraries.strings().withChars("aAbBzäÄß _%'0中").ofMaxLength(4);
        Arbitrary<LocalDateTime> moments = Arbitraries.longs()
                .between(-4_000_000_000_000_000L, 9_000_000_000_000_000L)
                .map(micros -> LocalDateTime.of(2026, 3, 8, 2, 0, 1).plus(micros, ChronoUnit.MICROS));
        return Arbitraries.oneOf(List.of(
                of("bigint", "bigint", Arbitraries.longs()),
                of("int", "int", Arbitraries.integers().between(-60, 60)),
                of(
                        "numeric(20)",
                        "bigint unsigned",
                        Arbitraries.bigIntegers().between(BigInteger.ZERO, new BigInteger("18446744073709551615"))),
                of(
                        "numeric(30,10)",
                        "decimal(30,10)",
                        Arbitraries.bigDecimals()
                                .between(BigDecimal.valueOf(-20), BigDecimal.valueOf(20))
                                .ofScale(10)),
                of(
                        "float8",
                        "double",
                        Arbitraries.doubles().between(-1e300, 1e300).ofScale(12)),
                of("text COLLATE \"und-x-icu\"", "varchar(9) COLLATE utf8mb4_general_ci", text),
                of("char(6)", "char(6) COLLATE utf8mb4_bin", text),
                of("bytea", "varbinary(20)", text),
                of("date", "date", moments.map(LocalDateTime::toLocalDate)),
                of("timestamptz", "datetime(6)", moments),
                of("uuid", "char(36)", Arbitraries.longs().map(bits -> new UUID(bits, ~bits)))));
    }

    @Property(tries = 70, seed = "1", shrinking = ShrinkingMode.OFF, edgeCases = net.jqwik.api.EdgeCasesMode.NONE)
    void eachRowIsInOneChunk(
            @ForAll("servers") Server server,
            @ForAll("keys") Keys keys,
            @ForAll @IntRange(min = 4, max = 40) int size,
            @ForAll SourceOptions.SplitMode mode,
            @ForAll boolean sampled,
            @ForAll boolean composite) {
        Db db = DATABASES.computeIfAbsent(server, Server::fresh);
        db.run(
                "DROP TABLE IF EXISTS t",
                "CREATE TABLE t (id bigint, k " + (server == Server.POSTGRESQL ? keys.postgresql() : keys.mysql())
                        + ", m int)",
                IntStream.range(0, keys.literals().size())
                        .mapToObj(i ->
                                ", (" + i + ", " + keys.literals().get(i) + ", " + (i % 7 == 0 ? null : i % 3) + ")")
                        .collect(joining("", "INSERT INTO t VALUES (-1, NULL, 0)", "")));
        SourceBuilder source = db.source("t")
                .columns("id")
                .partitionColumn(composite ? "m,k" : "k")
                .splitSize(size)
                .splitMode(mode)
                .splitAllowSampling(sampled);
        List<Object> ids = new CopyOnWriteArrayList<>();
        Jobs.route(route -> route.from(source)
                .process(exchange -> exchange.getIn().getBody(Rows.class).forEach(row -> ids.add(row.get("id")))));
        assertThat(ids).doesNotHaveDuplicates().hasSize(keys.literals().size() + 1);
    }

    @Example
    void aFewRowsThatCompressWellAreSharedAmongTheThreads() {
        Db db = Server.POSTGRESQL
                .fresh()
                .run(
                        "CREATE TABLE t (id int PRIMARY KEY, body text)",
                        "INSERT INTO t SELECT n, repeat(md5(n::text), 32768) FROM generate_series(1, 250) n");
        List<Object> ids = new CopyOnWriteArrayList<>();
        Progress run = Jobs.route(route -> route.from(db.source("t").parallelism(2))
                .process(exchange -> exchange.getIn().getBody(Rows.class).forEach(row -> ids.add(row.get("id")))));
        assertThat(run.tables().get(0).chunks()).isEqualTo(2);
        assertThat(ids).doesNotHaveDuplicates().hasSize(250);
    }

    @Provide
    Arbitrary<Server> servers() {
        return Arbitraries.of(Server.available());
    }
}
