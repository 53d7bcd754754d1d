package io.jdbcsync.camel;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.connection.Cancellation;
import io.jdbcsync.data.Rows;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Login;
import io.jdbcsync.plan.Job;
import io.jdbcsync.plan.Planner;
import io.jdbcsync.read.Source;
import io.jdbcsync.run.Delivery;
import io.jdbcsync.run.Dispatcher;
import io.jdbcsync.run.PoolShare;
import io.jdbcsync.run.Progress;
import io.jdbcsync.run.Run;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.support.ScheduledPollConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the job once, or on a schedule, and sends one exchange for each chunk. Two runs never overlap. */
final class JdbcSyncConsumer extends ScheduledPollConsumer {
    private static final Logger LOG = LoggerFactory.getLogger(JdbcSyncConsumer.class);

    private final JdbcSyncEndpoint endpoint;
    private final Source source;
    private final ReentrantLock running = new ReentrantLock();

    private volatile Progress progress = new Progress();
    private volatile Cancellation cancellation;
    private volatile @Nullable RouteShape shape;
    private volatile @Nullable SyncException failure;
    private volatile boolean paused;
    private volatile boolean cutShort;
    private volatile boolean lostPieces;
    private Planner.Unfinished unfinished;
    private Runnable removeMeters = () -> {};

    JdbcSyncConsumer(JdbcSyncEndpoint endpoint, Processor processor, Source source) {
        super(endpoint, processor);
        this.endpoint = endpoint;
        this.source = source;
        unfinished = endpoint.getSource().isRestart() ? Planner.Unfinished.ABANDON : Planner.Unfinished.RESUME;
        cancellation = new Cancellation(endpoint.component().threads());
        setHealthCheck(new RunHealth(this));
    }

    @Override
    protected void doStart() throws Exception {
        endpoint.starting();
        paused = false;
        try {
            shape = new RouteShape(endpoint, getRouteId());
            job().check();
        } catch (SyncException e) {
            endpoint.first().completeExceptionally(e);
            throw e;
        }
        cancellation = new Cancellation(endpoint.component().threads());
        if (Login.find("io.micrometer.core.instrument.MeterRegistry") != null) {
            removeMeters = Meters.register(endpoint.getCamelContext(), this);
        }
        if (ClusterRoutes.isHeld(endpoint.getCamelContext())) {
            setStartScheduler(false);
        }
        super.doStart();
    }

    Job job() {
        return requireNonNull(shape).job(source);
    }

    @Override
    protected int poll() {
        return (int) runOnce(run -> new Dispatcher(run, this::send)::work).chunksDone();
    }

    /** @param crew what works through each wave of a run's chunks */
    Progress runOnce(Function<Run, Consumer<List<Run.Task>>> crew) {
        Progress current = new Progress();
        running.lock();
        try {
            progress = current;
            cutShort = false;
            lostPieces = false;
            // A failure cancels too, and the next scheduled run needs a fresh one.
            cancellation = cancellation.isCancelled() && isRunAllowed() && !isSuspendingOrSuspended()
                    ? new Cancellation(endpoint.component().threads())
                    : cancellation;
            cancellation.govern(() -> {
                try (PoolShare share = PoolShare.take(job())) {
                    return run(current, crew);
                }
            });
            current.end();
            failure = null;
            announce(current);
            endpoint.first().complete(current);
            LOG.debug("copied {} rows in {}", current.rows(), current.elapsed());
            return current;
        } catch (RuntimeException | Error e) {
            current.end();
            failure = SyncException.of(e);
            cutShort = paused;
            if (!cutShort) {
                endpoint.first().completeExceptionally(failure);
            }
            throw failure;
        } finally {
            running.unlock();
        }
    }

    private boolean run(Progress current, Function<Run, Consumer<List<Run.Task>>> crew) {
        Job job = job();
        job.transactions().warmUp(job.threads());
        Planner planner = new Planner(job);
        if (job.ledger() != null && (job.hasCode() || job.options().getJobName() != null)) {
            endpoint.component()
                    .claim(job.ledger().database().address(), planner.targets().jobId(), this);
        }
        try (Run run = Run.open(job, planner, current, unfinished)) {
            unfinished = Planner.Unfinished.RESUME;
            if (run != null) {
                run.complete(crew.apply(run));
            }
            return true;
        } finally {
            // A row that is dead-lettered at every poll must not keep newer rows back. Pieces are upserted, so a new
            // run is safe.
            if (lostPieces && job.destinations().size() == 1 && job.options().getRunId() == null) {
                unfinished = Planner.Unfinished.ABANDON;
            }
        }
    }

    private void announce(Progress ended) {
        String uri = endpoint.getSource().getOnEnd();
        if (uri != null) {
            try (ProducerTemplate template = endpoint.getCamelContext().createProducerTemplate()) {
                template.sendBodyAndHeader(uri, ended, JdbcSyncConstants.RUN_ID, ended.runId());
            } catch (IOException | RuntimeException e) {
                throw SyncException.of(e).at("the run is done, but onEnd failed");
            }
        }
    }

    void send(Delivery delivery) {
        Exchange exchange = createExchange(false);
        try {
            TableName table = delivery.table().name();
            exchange.setProperty(JdbcSyncConstants.DELIVERY, delivery);
            exchange.setProperty(RouteShape.REPEATS, requireNonNull(shape).repeats());
            exchange.getIn().setBody(delivery.rows());
            exchange.getIn().setHeader(JdbcSyncConstants.TABLE, table.name());
            exchange.getIn().setHeader(JdbcSyncConstants.SCHEMA, table.schema());
            exchange.getIn().setHeader(JdbcSyncConstants.CHUNK, delivery.chunk());
            exchange.getIn().setHeader(JdbcSyncConstants.RUN_ID, delivery.runId());
            getProcessor().process(exchange);
            if (exchange.getException() != null) {
                throw exchange.getException();
            } else if (exchange.isRollbackOnly() || exchange.isRollbackOnlyLast()) {
                delivery.handled(new SyncException("the route marked the chunk for rollback"));
            } else if (exchange.getProperty(Exchange.EXCEPTION_CAUGHT) instanceof Throwable caught
                    && (Boolean.TRUE.equals(exchange.getExchangeExtension().getErrorHandlerHandled())
                            || !delivery.hasReachedAll())) {
                // A redelivery that has succeeded leaves this property behind too.
                delivery.handled(caught);
            }
            if (delivery.isDiverted()) {
                lostPieces = lostPieces || delivery.isInPieces();
            } else if (delivery.isEmpty()) {
                requireNonNull(shape)
                        .behindSplit()
                        .forEach(sink -> delivery.writePiece(
                                sink, sink, () -> List.of(Rows.of(delivery.lastShape(), List.of()))));
            }
        } catch (Exception e) {
            throw SyncException.of(e);
        } finally {
            releaseExchange(exchange, false);
        }
    }

    Progress progress() {
        return progress;
    }

    /** Why the last run failed; null if it did not. */
    @Nullable
    SyncException failure() {
        return failure;
    }

    /** Camel suspends a consumer and then waits for its exchanges, so the cancelling begins here. */
    @Override
    protected void doSuspend() throws Exception {
        paused = true;
        cancellation.cancel();
        super.doSuspend();
    }

    /** The scheduler has counted the poll that was cut short, and may have no other to give. */
    @Override
    protected void doResume() throws Exception {
        super.doResume();
        endpoint.component().threads().detach("resume", () -> {
            running.lock();
            try {
                paused = false;
                if (cutShort) {
                    poll();
                }
            } catch (SyncException e) {
                getExceptionHandler().handleException(e);
            } finally {
                running.unlock();
            }
        });
    }

    @Override
    protected void doStop() throws Exception {
        cancellation.cancel();
        if (running.tryLock(6, TimeUnit.SECONDS)) {
            running.unlock();
        }
        endpoint.first().completeExceptionally(Cancellation.stopped());
        removeMeters.run();
        endpoint.component().release(this);
        super.doStop();
    }
}
