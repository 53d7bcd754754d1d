package io.jdbcsync.camel;

import io.jdbcsync.cluster.Cluster;
import io.jdbcsync.cluster.Lane;
import io.jdbcsync.cluster.Leader;
import io.jdbcsync.run.Progress;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.camel.CamelContext;

/** A context's routes as one process of a cluster has them: they run only when they are told to. For the engines' modules. */
public final class ClusterRoutes {
    private final CamelContext context;

    /** Before the context starts. */
    public ClusterRoutes(CamelContext context) {
        this.context = context;
        context.getCamelContextExtension().addContextPlugin(ClusterRoutes.class, this);
    }

    static boolean isHeld(CamelContext context) {
        return context.getCamelContextExtension().getContextPlugin(ClusterRoutes.class) != null;
    }

    /** Runs each route's job in turn, so that the limits of one are the limits of all. */
    public List<Progress> lead(IntFunction<Cluster> byRoute) {
        List<JdbcSyncConsumer> consumers = JdbcSync.consumers(context).toList();
        consumers.forEach(consumer -> Leader.check(consumer.job()));
        return IntStream.range(0, consumers.size())
                .mapToObj(route -> consumers.get(route).runOnce(run -> new Leader(run, byRoute.apply(route))::work))
                .toList();
    }

    public void work(int route, Lane lane, Lane.Listener listener) {
        JdbcSyncConsumer consumer = JdbcSync.consumers(context).toList().get(route);
        lane.work(consumer.job(), consumer::send, listener);
    }
}
