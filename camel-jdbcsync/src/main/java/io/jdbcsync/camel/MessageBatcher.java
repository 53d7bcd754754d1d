package io.jdbcsync.camel;

import io.jdbcsync.apply.MessageWriter;
import io.jdbcsync.data.Message;
import io.jdbcsync.data.SyncException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.apache.camel.spi.ExecutorServiceManager;

/** Gathers messages into one transaction, until there are enough or the first has waited long enough. */
final class MessageBatcher implements AutoCloseable {
    private static final int DEFAULT_SIZE = 1000;

    private final MessageWriter target;
    private final int size;
    private final long millis;
    // One thread writes, which keeps the messages' order.
    private final ScheduledExecutorService writer;
    private final ExecutorServiceManager executors;
    private List<Waiting> waiting = new ArrayList<>();
    private int rows;

    private record Waiting(Exchange exchange, List<Message> messages, AsyncCallback callback) {}

    MessageBatcher(ExecutorServiceManager executors, MessageWriter target, int size, long millis) {
        this.executors = executors;
        writer = executors.newSingleThreadScheduledExecutor(this, "JdbcSyncBatches");
        this.target = target;
        this.size = size > 0 ? size : DEFAULT_SIZE;
        this.millis = millis;
    }

    /** The exchange goes on only after its commit. */
    @SuppressWarnings("FutureReturnValueIgnored")
    synchronized void add(Exchange exchange, List<Message> messages, AsyncCallback callback) {
        List<Waiting> batch = waiting;
        if (batch.isEmpty()) {
            writer.schedule(() -> flush(batch), millis, TimeUnit.MILLISECONDS);
        }
        batch.add(new Waiting(exchange, messages, callback));
        rows += messages.size();
        if (rows >= size) {
            flush(batch);
        }
    }

    private synchronized void flush(List<Waiting> batch) {
        if (batch == waiting && !batch.isEmpty()) {
            waiting = new ArrayList<>();
            rows = 0;
            writer.execute(() -> {
                write(batch);
                batch.forEach(one -> one.callback().done(false));
            });
        }
    }

    private void write(List<Waiting> batch) {
        try {
            target.write(Message.toRows(
                    batch.stream().flatMap(one -> one.messages().stream()).toList()));
            batch.forEach(one -> one.exchange().getMessage().setHeader(JdbcSyncConstants.ROW_COUNT, (long)
                    one.messages().size()));
        } catch (RuntimeException | Error e) {
            if (batch.size() > 1 && SyncException.of(e).failure().isRefusedRow()) {
                // Only the bad message should fail.
                batch.forEach(one -> write(List.of(one)));
            } else {
                batch.forEach(one -> one.exchange().setException(SyncException.of(e)));
            }
        }
    }

    @Override
    public void close() {
        flush(waiting);
        // The pools close next.
        executors.shutdownGraceful(writer);
    }
}
