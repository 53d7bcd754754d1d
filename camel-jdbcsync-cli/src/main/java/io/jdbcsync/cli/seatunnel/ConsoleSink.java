package io.jdbcsync.cli.seatunnel;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.connection.Cancellation;
import io.jdbcsync.data.Json;
import io.jdbcsync.data.Message;
import io.jdbcsync.data.Rows;
import java.util.concurrent.TimeUnit;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Prints each row on standard error, as its kind and a JSON object. */
public final class ConsoleSink extends Plugin implements Processor {
    private static final Logger LOG = LoggerFactory.getLogger(ConsoleSink.class);

    private boolean prints = true;
    private long pauseMillis;

    @Override
    void read(Block block) {
        Block flat = new Block(block.name(), block.line(), block.flat(), block.lines())
                .allow("log.print.data", "log.print.delay.ms", "multi_table_sink_replica");
        prints = flat.flag("log.print.data", true);
        pauseMillis = Long.parseLong(flat.text("log.print.delay.ms", "0"));
    }

    @Override
    public void process(Exchange exchange) {
        Rows rows = requireNonNull(exchange.getIn().getBody(Rows.class));
        Message.each(rows, row -> {
            if (prints) {
                LOG.info("{} {} {}", rows.table().name().name(), row.kind(), Json.row(row.values()));
                Cancellation.current().sleep(TimeUnit.MILLISECONDS.toNanos(pauseMillis));
            }
        });
    }
}
