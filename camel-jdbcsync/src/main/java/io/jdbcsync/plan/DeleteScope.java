package io.jdbcsync.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Catalog;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.options.Options;
import io.jdbcsync.options.SinkOptions;
import io.jdbcsync.schema.References;
import io.jdbcsync.schema.Sink;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Proves that emptying a table takes only what the job will put back. */
public final class DeleteScope {
    private DeleteScope() {}

    public static void prove(Session session, Plan plan, Flow flow, TargetPlan target) throws SQLException {
        Sink sink = flow.sink();
        Table existing = target.existing();
        if (existing == null || !sink.options().deletes()) {
            return;
        } else if (flow.source().hidesRows() && sink.hasRows(session, existing)) {
            throw new SyncException("nothing is deleted from " + flow.target() + ", since row security hides rows of "
                    + flow.source().label()
                    + " from this user; copy as its owner or with BYPASSRLS, or upsert instead");
        }
        TableName part = partitionAmongTargets(session, plan, flow);
        if (part != null) {
            throw new SyncException("nothing is deleted from " + flow.target() + ", since its partition " + part
                    + " is a target of its own in this job; detach that, or upsert instead");
        } else if (!target.creates() && !sink.dialect().grants().mayInsert(session, existing)) {
            throw new SyncException("the user may not insert into " + flow.target()
                    + ", so nothing is deleted from it.\n" + sink.database().advice(target.writing()));
        } else if (!target.creates() && sink.options().empties()) {
            refuseCascades(session, sink.database(), flow.target(), binding(session, plan, flow));
        } else if (target.creates() && !sink.dialect().lacks(Dialect.Lack.ENFORCED_KEYS)) {
            for (ForeignKey key : binding(session, plan, flow)) {
                throw new SyncException(flow.target() + " cannot be dropped, since " + key.child()
                        + " refers to it through " + key.name() + "; copy that table too, or upsert instead");
            }
        }
    }

    /** A partition of the flow's target, at any depth, that the job fills from another table; null if there is none. */
    public static @Nullable TableName partitionAmongTargets(Session session, Plan plan, Flow flow) throws SQLException {
        Catalog catalog = flow.sink().dialect().catalog();
        Deque<TableName> rest =
                new ArrayDeque<>(plan.flows().size() < 2 ? List.of() : catalog.children(session, flow.target()));
        // A table that others inherit from is emptied without them.
        if (rest.isEmpty()
                || requireNonNull(catalog.describe(session, flow.target())).is(Table.Trait.INHERITED)) {
            return null;
        }
        Set<TableName> targets = plan.flows().stream()
                .filter(other -> other.database().equals(flow.database()))
                .map(Flow::target)
                .collect(toSet());
        while (!rest.isEmpty() && !targets.contains(rest.peek())) {
            rest.addAll(catalog.children(session, rest.pop()));
        }
        return rest.peek();
    }

    /** The keys of the tables that keep their rows. Within the job, only a ledger lets one be dropped for the load. */
    private static List<ForeignKey> binding(Session session, Plan plan, Flow flow) throws SQLException {
        References references = flow.database().references(session);
        List<ForeignKey> outside = references.fromOutside(flow.target());
        return references.to(flow.target()).stream()
                .filter(key -> outside.contains(key)
                        || (flow.database().store() == null && !plan.asksFor(flow, key.child(), SinkOptions::empties)))
                .toList();
    }

    /** Fails if deleting the table's rows could change a row through one of these keys. */
    public static void refuseCascades(Session session, Database database, TableName table, List<ForeignKey> keys)
            throws SQLException {
        Sink plain = new Sink(database, Options.of(null));
        for (ForeignKey key : keys) {
            Table child = key.cascades() ? plain.describe(session, key.child()) : null;
            if (key.cascades() && (child == null || plain.hasRows(session, child))) {
                throw new SyncException("emptying " + table + " would also change " + key.child() + " through "
                        + key.name() + "; copy that table too, or upsert instead");
            }
        }
    }
}
