package io.jdbcsync.camel;

import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Spy;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.apache.camel.AsyncProducer;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.builder.ExchangeBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class MessageBatcherTest {
    @Test
    @Timeout(60)
    void aSlowTargetHoldsTheSenderBackAndNothingOvertakesAFailedBatch() {
        Db target = Db.h2(Db.table(true));
        CompletableFuture<Void> failure = new CompletableFuture<>();
        AtomicBoolean first = new AtomicBoolean(true);
        Db slow = Spy.on(target, call -> {
            if (call.startsWith("executeBatch") && first.getAndSet(false)) {
                failure.join();
                throw new SQLException("the disk is full", "53100");
            }
        });
        Jobs.with(context -> {
            Endpoint sink = slow.sink()
                    .table("t")
                    .batchSize(1)
                    .batchIntervalMs(3_600_000)
                    .resolve(context);
            IntFunction<Exchange> message = id -> ExchangeBuilder.anExchange(context)
                    .withBody(Map.of("id", id, "name", "name " + id))
                    .build();
            AsyncProducer producer = new JdbcSyncProducer((JdbcSyncEndpoint) sink, ((JdbcSyncEndpoint) sink).sink());
            producer.start();
            CompletableFuture<Exchange> failed = producer.processAsync(message.apply(2));
            CompletableFuture<Exchange> behind = producer.processAsync(message.apply(3));
            CompletableFuture<CompletableFuture<Exchange>> accepted = new CompletableFuture<>();
            Thread sender = new Thread(() -> accepted.complete(producer.processAsync(message.apply(1))));
            sender.start();
            try {
                Jobs.await(Duration.ofSeconds(30), () -> sender.getState() == Thread.State.WAITING);
            } finally {
                failure.complete(null);
            }
            assertThat(failed.join().getException()).hasMessageContaining("disk is full");
            assertThat(behind.join().getException()).hasMessageContaining("overtake");
            assertThat(accepted.join().join().getException()).hasMessageContaining("overtake");
            assertThat(producer.processAsync(message.apply(1)).join().getException())
                    .isNull();
            producer.stop();
            return true;
        });
        target.holdsNumbered(1);
    }
}
