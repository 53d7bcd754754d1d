package io.jdbcsync.cli;

import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.connection.Cancellation;
import io.jdbcsync.connection.Threads;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.run.Progress;
import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.Route;
import org.jspecify.annotations.Nullable;

/** camel-main for the length of one command. */
final class Engine implements AutoCloseable {
    /** For what outlasts the context, with which Camel's own threads end. */
    static final Threads THREADS = new Threads(work -> new Thread(work).start());

    private static volatile @Nullable Engine latest;

    private final org.apache.camel.main.Main main = new org.apache.camel.main.Main();

    /** Adds routes to a context that has not started. */
    interface Routes {
        void addTo(CamelContext context) throws Exception;
    }

    Engine(Routes routes) {
        main.setDefaultPropertyPlaceholderLocation("false");
        main.configure()
                .withAutoConfigurationEnabled(false)
                .withBasePackageScanEnabled(false)
                .withRoutesCollectorEnabled(false)
                .withShutdownTimeout(5);
        main.addMainListener(new org.apache.camel.main.MainListenerSupport() {
            @Override
            public void afterConfigure(org.apache.camel.main.BaseMainSupport configured) {
                try {
                    routes.addTo(configured.getCamelContext());
                } catch (Exception e) {
                    throw SyncException.of(e).as(Failure.MISTAKE);
                }
            }
        });
        latest = this;
        main.start();
    }

    CamelContext context() {
        return main.getCamelContext();
    }

    /** Whether every route ends by itself, or only serves those that do. */
    boolean ends() {
        List<Route> routes = context().getRoutes();
        return routes.stream()
                .allMatch(route -> JdbcSync.runsOnce(route)
                        || route.getEndpoint().getEndpointUri().matches("(direct|seda):.*"));
    }

    List<Progress> await() {
        try (ProgressView view = new ProgressView(() -> JdbcSync.progress(context()))) {
            return JdbcSync.await(context());
        }
    }

    /** What a signal does: it stops the command quickly, and that is never a success. */
    static void interrupt() {
        Engine engine = latest;
        if (engine != null) {
            THREADS.attempt("stop", 7000, List.of(engine::close));
        }
        Console.error(Cancellation.stopped());
        Runtime.getRuntime().halt(Main.FAILED);
    }

    @Override
    public void close() {
        main.stop();
    }
}
