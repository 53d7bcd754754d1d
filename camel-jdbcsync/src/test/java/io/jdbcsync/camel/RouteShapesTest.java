package io.jdbcsync.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the route, each row arrives once, or the route is refused as it starts. */
class RouteShapesTest {
    private final Db source = Db.h2().numbered(100, true);
    private final Db target = Db.h2(Db.table(false));
    private final Db other = Db.h2(Db.table(false));

    private SourceBuilder from() {
        return source.source("t").splitSize(25).parallelism(1);
    }

    private String uri(Db db) {
        return "jdbcsync:h2?url=RAW(" + db.url() + ")";
    }

    @Test
    void aPlainUriDoesWhatTheBuildersDo() {
        List<Object> headers = new ArrayList<>();
        Jobs.route(route -> route.from(uri(source) + "&table=t&splitSize=50&parallelism=1&runId=one")
                .to(uri(target))
                .process(exchange -> Stream.of("Table", "Chunk", "RunId", "RowCount")
                        .forEach(name -> headers.add(exchange.getIn().getHeader("CamelJdbcSync" + name)))));
        assertThat(headers).containsExactly("t", 0, "one", 50L, "t", 1, "one", 50L);
    }

    @Test
    void aMulticastResumesEachBranchWhereItWas() {
        IntFunction<LambdaRouteBuilder> failing = chunk -> route -> route.from(from())
                .multicast()
                .stopOnException()
                .to(target.sink())
                .pipeline()
                .process(Jobs.failingAt(chunk))
                .to(other.sink());
        assertThatThrownBy(() -> Jobs.route(failing.apply(1))).hasMessageContaining("planned failure");
        Jobs.route(failing.apply(-1));
        target.holdsEachOnce(100);
        other.holdsEachOnce(100);
    }

    @Test
    void aChoiceSendsEachChunkItsWay() {
        Jobs.route(route -> route.from(from())
                .choice()
                .when(route.header(JdbcSyncConstants.CHUNK).isEqualTo(0))
                .to(target.sink())
                .otherwise()
                .to(other.sink()));
        target.holdsEachOnce(25);
        other.holdsEachOnce(75);
    }

    @Test
    void aRedeliveryAfterTheWriteDoublesNothing() {
        AtomicInteger calls = new AtomicInteger();
        Jobs.route(route -> {
            route.from(from())
                    .errorHandler(
                            route.defaultErrorHandler().maximumRedeliveries(1).redeliveryDelay(0))
                    .to("direct:write");
            route.from("direct:write")
                    .errorHandler(route.noErrorHandler())
                    .to(target.sink())
                    .process(exchange -> {
                        if (calls.incrementAndGet() % 2 == 1) {
                            throw new IllegalStateException("every other time");
                        }
                    });
        });
        assertThat(calls).hasValue(8);
        target.holdsEachOnce(100);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHandledFailureLeavesItsChunkUndone(boolean deadLetter) {
        IntFunction<LambdaRouteBuilder> failing = chunk -> route -> {
            if (deadLetter) {
                route.errorHandler(route.deadLetterChannel("log:dead"));
            } else {
                route.onException(Exception.class).handled(true);
            }
            route.from(from()).process(Jobs.failingAt(chunk)).to(target.sink());
        };
        assertThatThrownBy(() -> Jobs.route(failing.apply(1))).hasMessageContaining("not written");
        assertThat(Jobs.route(failing.apply(-1)).rows()).isEqualTo(25);
        target.holdsEachOnce(100);
    }

    @Test
    void piecesOfAChunkNeedAKey() {
        assertThatThrownBy(() -> Jobs.route(route -> route.from(from())
                        .split(route.body())
                        .streaming()
                        .stopOnException()
                        .to(target.sink())))
                .hasMessageContaining("no key");
        Db keyed = Db.h2();
        Jobs.route(route -> route.from(from())
                .split(route.body())
                .streaming()
                .filter(route.simple("${body[id]} > 10"))
                .to(keyed.sink()));
        keyed.holdsEachOnce(90);
    }

    @Test
    void aProducerThatRunsLaterIsRefused() {
        assertThatThrownBy(() -> Jobs.route(route -> {
                    route.from(from()).to("seda:later");
                    route.from("seda:later").to(target.sink());
                }))
                .hasMessageContaining("seda");
        assertThatThrownBy(() -> Jobs.route(route -> route.from(from()).wireTap(uri(target))))
                .hasMessageContaining("wireTap");
        target.holdsEachOnce(0);
    }

    @Test
    void aDynamicTargetNeedsANameAndALedger() {
        Function<SourceBuilder, LambdaRouteBuilder> dynamic = from -> route ->
                route.from(from).setHeader("to", route.constant(uri(target))).toD("${header.to}");
        assertThatThrownBy(() -> Jobs.route(dynamic.apply(from()))).hasMessageContaining("ledgerUrl");
        Jobs.route(dynamic.apply(from().jobName("nightly").ledgerUrl(other.url())));
        target.holdsEachOnce(100);
    }

    @Test
    void rowsAreMapsToCamel(@TempDir Path folder) throws IOException {
        List<Object> first = new ArrayList<>();
        List<String> warnings = Jobs.warnings(() -> Jobs.route(route -> route.from(from())
                .to("log:rows")
                .process(exchange ->
                        first.add(exchange.getIn().getBody(List.class).get(0)))
                .to("file:" + folder + "?fileName=${header.CamelJdbcSyncChunk}.json")));
        assertThat(first.get(1)).isEqualTo(Map.of("id", 26L, "name", "name 26"));
        assertThat(Files.readAllLines(folder.resolve("3.json")))
                .hasSize(25)
                .endsWith("{\"id\":100,\"name\":\"name 100\"}");
        assertThat(warnings).anyMatch(warning -> warning.contains("ledgerUrl"));
    }
}
