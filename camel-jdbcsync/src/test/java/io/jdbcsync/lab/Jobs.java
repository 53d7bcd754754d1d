package io.jdbcsync.lab;

import io.jdbcsync.camel.Copy;
import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.camel.JdbcSyncConstants;
import io.jdbcsync.camel.SinkBuilder;
import io.jdbcsync.camel.SourceBuilder;
import io.jdbcsync.connection.Threads;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.run.Progress;
import io.jdbcsync.run.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.camel.CamelContext;
import org.apache.camel.Processor;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;

/** Runs routes to their end, as an application would. */
public final class Jobs {
    private Jobs() {}

    /** Answers the rows written. */
    public static long copy(SourceBuilder source, SinkBuilder sink) {
        return run(JdbcSync.copy(source).to(sink)).rows();
    }

    public static Progress run(Copy copy) {
        return run(context -> context.addRoutes(copy.route()));
    }

    public static Progress route(LambdaRouteBuilder routes) {
        return run(context -> RouteBuilder.addRoutes(context, routes));
    }

    /** Sets a context up. */
    public interface Setup {
        void apply(CamelContext context) throws Exception;
    }

    public static Progress run(Setup setup) {
        return with(setup, context -> JdbcSync.await(context).get(0));
    }

    public static <T> T with(Setup setup, Function<CamelContext, T> work) {
        try (CamelContext context = new DefaultCamelContext()) {
            context.getShutdownStrategy().setTimeout(5);
            setup.apply(context);
            context.start();
            return work.apply(context);
        } catch (Exception e) {
            throw SyncException.of(e);
        }
    }

    public static <T> T with(Function<CamelContext, T> work) {
        return with(context -> {}, work);
    }

    /** A step that fails the chunk of this number. */
    public static Processor failingAt(int chunk) {
        return exchange -> {
            if (exchange.getIn().getHeader(JdbcSyncConstants.CHUNK, Integer.class) == chunk) {
                throw new IllegalStateException("planned failure");
            }
        };
    }

    /** The warnings that the work gives. */
    public static List<String> warnings(Runnable work) {
        List<String> seen = new CopyOnWriteArrayList<>();
        java.util.logging.Logger logger = java.util.logging.Logger.getLogger("io.jdbcsync");
        java.util.logging.Handler handler = new java.util.logging.StreamHandler() {
            @Override
            public void publish(java.util.logging.LogRecord entry) {
                if (entry.getLevel() == java.util.logging.Level.WARNING) {
                    seen.add(entry.getMessage());
                }
            }
        };
        logger.addHandler(handler);
        try {
            work.run();
            return seen;
        } finally {
            logger.removeHandler(handler);
        }
    }

    /** An exception counts as not yet. */
    public static void await(Duration patience, Callable<Boolean> condition) {
        Exception last = null;
        for (Instant end = Instant.now().plus(patience);
                Instant.now().isBefore(end);
                LockSupport.parkNanos(20_000_000)) {
            try {
                if (condition.call()) {
                    return;
                }
            } catch (Exception e) {
                last = e;
            }
        }
        throw new AssertionError("it did not come about in " + patience, last);
    }

    public static final Threads THREADS = new Threads(work -> {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    });

    public static List<Verdict> verify(SourceBuilder source, SinkBuilder sink) {
        return with(context -> JdbcSync.copy(source).to(sink).verify(context, false));
    }

    /** Answers the differences that are left. */
    public static long repair(Copy copy) {
        return with(context -> copy.verify(context, true)).stream()
                .mapToLong(Verdict::left)
                .sum();
    }

    public static long repair(SourceBuilder source, SinkBuilder sink) {
        return repair(JdbcSync.copy(source).to(sink));
    }

    /** Runs it on a thread of its own. */
    public static CompletableFuture<Void> beside(Runnable work) {
        return THREADS.start("test", work);
    }
}
