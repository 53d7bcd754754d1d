package io.jdbcsync.camel;

import io.jdbcsync.data.SyncException;
import io.jdbcsync.ledger.Ledger;
import io.jdbcsync.ledger.RunEntry;
import io.jdbcsync.run.Progress;
import io.jdbcsync.run.Status;
import io.jdbcsync.schema.Sink;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import javax.sql.CommonDataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Route;

/** The way in: the route DSL, and the state of running jobs. */
public final class JdbcSync {
    private JdbcSync() {}

    /** A consumer for this JDBC URL, or for a folder at {@code file:}, {@code ftp:} or {@code sftp:}. */
    public static SourceBuilder source(String url) {
        return new SourceBuilder(url);
    }

    public static SourceBuilder source(CommonDataSource dataSource) {
        return source("").dataSource(dataSource);
    }

    public static SinkBuilder sink(String url) {
        return new SinkBuilder(url);
    }

    public static SinkBuilder sink(CommonDataSource dataSource) {
        return sink("").dataSource(dataSource);
    }

    /** A copy that can be planned and verified as well as run. */
    public static Copy copy(SourceBuilder source) {
        return new Copy(source);
    }

    /** All runs that the sink's database has a ledger of, the newest first. */
    public static List<RunEntry> status(CamelContext context, SinkBuilder sink) {
        Sink found = sink.resolve(context, JdbcSyncEndpoint.class).sink();
        return Status.runs(new Ledger(found.database(), found.options().getLedgerSchema()));
    }

    /** Starts a chain of streaming transforms. */
    public static RowSteps rows() {
        return new RowSteps(List.of());
    }

    /**
     * Waits until each route that begins with jdbcsync has ended its first run.
     *
     * @throws SyncException with the first failure
     */
    public static List<Progress> await(CamelContext context) {
        List<CompletableFuture<Progress>> runs =
                consumers(context).map(JdbcSyncConsumer::first).toList();
        try {
            CompletableFuture.allOf(runs.toArray(CompletableFuture[]::new)).join();
            return runs.stream().map(CompletableFuture::join).toList();
        } catch (CompletionException e) {
            throw SyncException.of(e);
        }
    }

    /** The current or last run of each such route. */
    public static List<Progress> progress(CamelContext context) {
        return consumers(context).map(JdbcSyncConsumer::progress).toList();
    }

    /** Whether the route begins with jdbcsync, and ends by itself. */
    public static boolean runsOnce(Route route) {
        return route.getEndpoint() instanceof JdbcSyncEndpoint endpoint && !endpoint.isScheduled();
    }

    static Stream<JdbcSyncConsumer> consumers(CamelContext context) {
        return context.getRoutes().stream()
                .map(Route::getConsumer)
                .filter(JdbcSyncConsumer.class::isInstance)
                .map(JdbcSyncConsumer.class::cast);
    }
}
