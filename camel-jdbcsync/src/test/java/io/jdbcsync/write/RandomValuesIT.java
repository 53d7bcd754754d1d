package io.jdbcsync.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Server;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/** Random values of each kind go from H2 through each real server and back. */
class RandomValuesIT {
    private static final String TABLE = """
            CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, flag BOOLEAN, whole BIGINT, exact NUMERIC(50,20), single REAL, twice DOUBLE PRECISION,
              words VARCHAR(60), bytes VARBINARY(40), born DATE, clock TIME(6), seen TIMESTAMP(6), moment TIMESTAMP(6) WITH TIME ZONE, code UUID)""";

    @Provide
    Arbitrary<List<List<Object>>> rows() {
        Arbitrary<LocalDateTime> moments = Arbitraries.longs()
                .between(0, 284_000_000_000_000_000L)
                .withDistribution(net.jqwik.api.RandomDistribution.uniform())
                .map(micros -> LocalDateTime.of(1000, 1, 1, 0, 0).plus(micros, ChronoUnit.MICROS));
        BigDecimal most = BigDecimal.TEN.pow(29);
        List<Arbitrary<?>> columns = List.of(
                Arbitraries.of(true, false),
                Arbitraries.longs(),
                Arbitraries.bigDecimals().between(most.negate(), most).ofScale(20),
                Arbitraries.integers().map(Float::intBitsToFloat).filter(Float::isFinite),
                Arbitraries.longs().map(Double::longBitsToDouble).filter(Double::isFinite),
                Arbitraries.frequencyOf(
                                net.jqwik.api.Tuple.of(3, Arbitraries.integers().between(1, 127)),
                                net.jqwik.api.Tuple.of(1, Arbitraries.integers().between(0xe000, 0x1ffff)))
                        .map(Character::toString)
                        .list()
                        .ofMaxSize(30)
                        .map(letters -> String.join("", letters)),
                Arbitraries.bytes().array(byte[].class).ofMaxSize(40),
                moments.map(LocalDateTime::toLocalDate),
                moments.map(LocalDateTime::toLocalTime),
                moments,
                moments.map(moment -> moment.atOffset(ZoneOffset.UTC)),
                Arbitraries.longs().map(bits -> new UUID(bits, bits * 31)));
        return Combinators.combine(columns.stream()
                        .map(column -> column.asGeneric().injectNull(0.05))
                        .toList())
                .as(row -> (List<Object>) new ArrayList<>(row))
                .list()
                .ofSize(300);
    }

    @Provide
    Arbitrary<List<Server>> ways() {
        return Arbitraries.shuffle(Server.available());
    }

    @Property(tries = 8, seed = "1", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.MIXIN)
    void valuesComeBackUnchanged(
            @ForAll("rows") List<List<Object>> rows, @ForAll("ways") List<Server> way, @ForAll boolean bulk)
            throws SQLException {
        Db origin = Db.h2(TABLE);
        try (Connection connection = origin.connect();
                PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO t VALUES (DEFAULT" + ", ?".repeat(12) + ")")) {
            for (List<Object> row : rows) {
                for (int i = 0; i < row.size(); i++) {
                    insert.setObject(i + 1, row.get(i));
                }
                insert.execute();
            }
        }
        Db here = origin;
        for (Db next : Stream.concat(way.stream().map(Server::fresh), Stream.of(Db.h2(TABLE)))
                .toList()) {
            Jobs.copy(here.source("t").useCopyStatement(bulk), next.sink().useCopyStatement(bulk));
            here = next;
        }
        String all = "SELECT * EXCEPT (bytes), RAWTOHEX(bytes) FROM t ORDER BY id";
        assertThat(here.rows(all)).containsExactlyElementsOf(origin.rows(all));
    }
}
