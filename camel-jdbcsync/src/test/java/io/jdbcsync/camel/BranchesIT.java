package io.jdbcsync.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Server;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Routes that branch, split and handle failures. */
class BranchesIT {
    private final Db source = Db.h2().numbered(20, true);
    private final Db target = Server.POSTGRESQL.fresh();

    @Test
    void aFailureThatIsHandledInAnotherBranchLeavesItsChunkUndone() {
        AtomicBoolean failing = new AtomicBoolean(true);
        Set<Integer> exported = ConcurrentHashMap.newKeySet();
        LambdaRouteBuilder both = route -> {
            route.errorHandler(route.deadLetterChannel("mock:dead"));
            route.from(source.source("t").splitSize(10))
                    .multicast()
                    .to(target.sink())
                    .process(exchange -> {
                        if (failing.get()) {
                            Jobs.failingAt(1).process(exchange);
                        }
                        exported.add(exchange.getIn().getHeader(JdbcSyncConstants.CHUNK, Integer.class));
                    });
        };
        assertThatThrownBy(() -> Jobs.route(both)).hasMessageContaining("planned failure");
        failing.set(false);
        Jobs.route(both);
        assertThat(exported).containsExactlyInAnyOrder(0, 1);
        target.holdsNumbered(20);
    }

    @Test
    void aRedeliveryThatSucceedsIsNoFailure() {
        AtomicBoolean first = new AtomicBoolean(true);
        Jobs.route(route -> {
            route.errorHandler(
                    route.deadLetterChannel("mock:dead").maximumRedeliveries(1).redeliveryDelay(0));
            route.from(source.source("t"))
                    .process(exchange -> {
                        if (first.getAndSet(false)) {
                            throw new IllegalStateException("once");
                        }
                    })
                    .to(target.sink());
        });
        target.holdsNumbered(20);
    }

    @Test
    void eachBranchOfAChoiceHasItsOwnTransform() {
        source.run("CREATE TABLE orders (id int PRIMARY KEY, amt int)", "INSERT INTO orders VALUES (1, 7)");
        Jobs.route(route -> route.from(source.source("t,orders"))
                .choice()
                .when(route.header(JdbcSyncConstants.TABLE).isEqualTo("orders"))
                .process(JdbcSync.rows().rename("amt", "amount"))
                .to(target.sink())
                .otherwise()
                .to(target.sink()));
        target.holdsNumbered(20);
        assertThat(target.one("SELECT amount FROM orders")).isEqualTo("7");
    }

    @Test
    void aTransformBehindASplitKeepsTheKey() {
        Jobs.route(route -> route.from(source.source("t"))
                .split(route.body())
                .process(JdbcSync.rows().rename("name", "title"))
                .to(target.sink()));
        assertThat(target.rows("SELECT title FROM t")).hasSize(20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP_DATA", "REPLACE_DATA"})
    void anEmptySourceEmptiesTheTargetBehindASplit(String mode) {
        source.run("DELETE FROM t");
        target.numbered(3, true);
        Jobs.route(route -> route.from(source.source("t"))
                .split(route.body())
                .to(target.sink().option("dataSaveMode", mode)));
        target.holdsNumbered(0);
    }

    @Test
    void aPoisonRowKeepsNoNewerRowBack() {
        target.run(Db.table(true), "ALTER TABLE t ADD CHECK (id <> 5)");
        Jobs.with(
                context -> RouteBuilder.addRoutes(context, route -> {
                    route.errorHandler(route.deadLetterChannel("mock:dead"));
                    route.from(source.source("t").cursorColumn("id").option("delay", "100"))
                            .split(route.body())
                            .to(target.sink());
                }),
                context -> {
                    assertThatThrownBy(() -> JdbcSync.await(context)).hasMessageContaining("error handler");
                    source.run("INSERT INTO t VALUES (21, 'name 21')");
                    Jobs.await(
                            Duration.ofSeconds(60),
                            () -> target.rows("SELECT id FROM t").contains("21"));
                    return true;
                });
        assertThat(target.rows("SELECT id FROM t")).hasSize(20).doesNotContain("5");
    }
}
