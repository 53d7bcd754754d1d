package io.jdbcsync.camel;

import io.jdbcsync.connection.Transactions;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.run.Delivery;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.spi.TransactedPolicy;
import org.apache.camel.spi.UnitOfWork;

/** What transacted() means where no host says otherwise: one Narayana transaction for each exchange. */
record ChunkPolicy(Supplier<Transactions> transactions) implements TransactedPolicy {

    @Override
    public void beforeWrap(Route route, NamedNode definition) {}

    @Override
    public Processor wrap(Route route, Processor steps) {
        return new org.apache.camel.support.processor.DelegateSyncProcessor(exchange -> run(steps, exchange)) {
            @Override
            protected void doStart() {
                org.apache.camel.support.service.ServiceHelper.startService(steps);
            }

            @Override
            protected void doStop() {
                org.apache.camel.support.service.ServiceHelper.stopService(steps);
            }
        };
    }

    private void run(Processor steps, Exchange exchange) throws Exception {
        if (transactions.get().isActive()) {
            steps.process(exchange);
            return;
        }
        SyncException rollback = new SyncException("rolled back");
        Supplier<Boolean> work = () -> {
            try {
                steps.process(exchange);
            } catch (Exception e) {
                exchange.setException(e);
            }
            boolean handled = exchange.getProperty(Exchange.EXCEPTION_CAUGHT) != null
                    && exchange.getExchangeExtension().isFailureHandled();
            if (exchange.getException() != null || exchange.isRollbackOnly() || handled) {
                throw rollback;
            }
            return true;
        };
        // This keeps Camel on the transaction's thread.
        UnitOfWork unit = exchange.getUnitOfWork();
        unit.beginTransactedBy(this);
        try {
            if (exchange.getProperty(JdbcSyncConstants.DELIVERY) instanceof Delivery delivery) {
                delivery.atomically(work);
            } else {
                transactions.get().run(Transactions.Span.ANY, 0, work);
            }
        } catch (SyncException e) {
            if (!e.equals(rollback)) {
                exchange.setException(e);
            }
        } finally {
            unit.endTransactedBy(this);
        }
    }
}
