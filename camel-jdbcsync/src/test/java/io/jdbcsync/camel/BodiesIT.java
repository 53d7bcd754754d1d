package io.jdbcsync.camel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Server;
import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.sql.Time;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.camel.builder.RouteBuilder;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What Camel's own parts hand the producer, and take from the consumer. */
class BodiesIT {
    private static final String TWO = "{\"id\": 1, \"name\": \"name 1\"}\n{\"id\": 2, \"name\": \"name 2\"}\n";

    private final Db target = Server.POSTGRESQL.fresh(Db.table(true));

    record Line(long id, String name) {}

    public static class Bean {
        private final long id;

        Bean(long id) {
            this.id = id;
        }

        public long getId() {
            return id;
        }

        public String getName() {
            return "name " + id;
        }
    }

    public static class Scrubber {
        public void scrub(List<Map<String, Object>> rows) {
            rows.forEach(row -> row.put("name", "***"));
        }

        public void look(List<Map<String, Object>> rows) {
            assertThat(rows).isNotEmpty();
        }
    }

    private static Map<String, Object> map(int id) {
        return Map.of("id", id, "name", "name " + id);
    }

    static Stream<Arguments> bodies() {
        return Stream.of(
                        new ObjectMapper().valueToTree(List.of(map(1), map(2))),
                        List.of(new ObjectMapper().<JsonNode>valueToTree(map(1)), map(2)),
                        List.of(new Line(1, "name 1"), new Bean(2)),
                        List.of(map(1), map(2)).iterator(),
                        Stream.of(map(1), map(2)),
                        new Map<?, ?>[] {map(1), map(2)},
                        TWO,
                        new ByteArrayInputStream(TWO.getBytes(UTF_8)))
                .map(body -> Arguments.of(Named.of(body.getClass().getName(), body)));
    }

    private void send(SinkBuilder sink, Object body) {
        Jobs.with(context -> context.createProducerTemplate().requestBody(sink.resolve(context), body));
    }

    @ParameterizedTest
    @MethodSource("bodies")
    void everyKindOfBodyArrives(Object body) {
        send(target.sink().table("t"), body);
        target.holdsNumbered(2);
    }

    @Test
    void whatIsNotUnderstoodIsRefused() {
        SinkBuilder sink = target.sink().table("t");
        assertThatThrownBy(() -> send(sink, new Object())).hasMessageContaining("not JSON");
        assertThatThrownBy(() -> send(sink, new Scrubber())).hasMessageContaining("no properties");
        assertThatThrownBy(() -> send(sink, Map.of("id", 1, "name", new int[] {1})))
                .hasMessageContaining("int[] has no text");
        assertThatThrownBy(() -> send(target.sink().table("${header.table}_x"), map(1)))
                .hasMessageContaining("toD");
        target.holdsNumbered(0);
    }

    @Test
    void javaValuesKeepAllThatTheyHold() {
        target.run("CREATE TABLE v (t time(3), b bytea, a text)");
        send(
                target.sink().table("v"),
                Map.of(
                        "t",
                        new Time(Time.valueOf("10:11:12").getTime() + 345),
                        "b",
                        ByteBuffer.wrap(new byte[] {1, 2}),
                        "a",
                        new String[] {"x", "y"}));
        assertThat(target.one("SELECT t::text, encode(b, 'hex'), a FROM v"))
                .isEqualTo("10:11:12.345|0102|[\"x\",\"y\"]");
    }

    @Test
    void aBeansEditsAreNotLostInSilence() {
        Db source = Db.h2().numbered(5, true);
        assertThatThrownBy(() -> Jobs.route(route -> route.from(source.source("t"))
                        .bean(new Scrubber(), "scrub")
                        .to(target.sink())))
                .hasMessageContaining("return that list");
        target.holdsNumbered(0);
        Jobs.route(route ->
                route.from(source.source("t")).bean(new Scrubber(), "look").to(target.sink()));
        target.holdsNumbered(5);
    }

    @Test
    void aChunkAsTextIsJsonLines() {
        List<String> seen = new CopyOnWriteArrayList<>();
        Jobs.route(route -> route.from(Db.h2().numbered(2, true).source("t"))
                .process(exchange -> seen.add(exchange.getIn().getBody(String.class))));
        assertThat(seen).containsExactly(TWO.replace(": ", ":").replace(", ", ","));
    }

    @Test
    void aForeignTransactionIsRefused() {
        assertThatThrownBy(() -> Jobs.with(
                        context -> RouteBuilder.addRoutes(
                                context,
                                route -> route.from("direct:in")
                                        .process(exchange ->
                                                exchange.getUnitOfWork().beginTransactedBy("a local manager"))
                                        .to(target.sink().table("t"))),
                        context -> context.createProducerTemplate().requestBody("direct:in", map(1))))
                .hasMessageContaining("not by JTA");
        target.holdsNumbered(0);
    }

    @Test
    void aRefusedUpdateDeletesNothing() {
        target.run(
                "INSERT INTO t VALUES (1, 'name 1'), (2, 'name 2'), (3, 'old')",
                "ALTER TABLE t ADD CHECK (name <> 'bad')",
                "CREATE TABLE child (id bigint REFERENCES t ON DELETE CASCADE)",
                "INSERT INTO child VALUES (1), (2), (3)");
        send(
                target.sink().table("t").option("rejectTable", "rejects").option("maxRejects", "5"),
                List.of(
                        Map.of("op", "u", "source", Map.of("table", "t"), "before", map(1), "after", map(1)),
                        Map.of(
                                "op",
                                "u",
                                "source",
                                Map.of("table", "t"),
                                "before",
                                map(2),
                                "after",
                                Map.of("id", 2, "name", "bad")),
                        Map.of(
                                "op",
                                "u",
                                "source",
                                Map.of("table", "t"),
                                "before",
                                Map.of("id", 3, "name", "old"),
                                "after",
                                map(3))));
        target.holdsNumbered(3);
        assertThat(target.rows("SELECT * FROM child")).hasSize(3);
        assertThat(target.rows("SELECT * FROM rejects"))
                .singleElement()
                .asString()
                .contains("\"bad\"");
    }
}
