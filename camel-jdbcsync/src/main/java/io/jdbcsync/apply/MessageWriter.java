package io.jdbcsync.apply;

import io.jdbcsync.connection.Database;
import io.jdbcsync.connection.Retry;
import io.jdbcsync.connection.Transactions;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Rows;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.DeferredDdl;
import io.jdbcsync.schema.Preparation;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.schema.TargetNames;
import io.jdbcsync.write.Rejects;
import io.jdbcsync.write.StatementTarget;
import io.jdbcsync.write.TableTarget;
import io.jdbcsync.write.Target;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes messages that belong to no run. They have no receipt, so only a key makes a repeated one harmless. */
public final class MessageWriter {
    private static final int MOST_SHAPES = 10_000;

    private final Sink sink;
    private final Transactions transactions;
    private final Map<Table, Ready> ready = new ConcurrentHashMap<>();
    private final Map<TableName, Optional<Table>> described = new ConcurrentHashMap<>();
    private final Set<TableName> prepared = new HashSet<>();
    private final AtomicLong rejected = new AtomicLong();
    private final TargetNames names;

    private record Ready(Target target, @Nullable Rejects rejects) {}

    public MessageWriter(Sink sink, Transactions transactions) {
        this.sink = sink;
        this.transactions = transactions;
        names = new TargetNames(sink, List.of());
    }

    /** The type of a column that the target has already, for values whose own spelling leaves it open. */
    public @Nullable Type typeOf(TableName source, String column) {
        if (sink.statement() != null) {
            return null;
        }
        Optional<Table> table = described.computeIfAbsent(
                source,
                unknown -> transactions.outside(() -> {
                    TableName name = names.of(Table.of(source, List.of()));
                    return sink.database()
                            .ask(Database.Role.LEDGER, session -> Optional.ofNullable(sink.describe(session, name)));
                }));
        return table.filter(found -> found.find(column) >= 0)
                .map(found -> found.column(column).type())
                .orElse(null);
    }

    /** One transaction for all; it answers the number of rows. */
    public long write(List<Rows> messages) {
        try {
            List<Ready> targets = transactions.outside(
                    () -> messages.stream().map(rows -> ready(rows.table())).toList());
            Supplier<Long> work = () -> store(messages, targets);
            return transactions.isActive()
                    ? work.get()
                    : Retry.run(() -> transactions.run(
                            Transactions.Span.ONE_DATABASE, sink.options().getTransactionTimeoutSec(), work));
        } catch (SyncException e) {
            // The table may have been altered.
            ready.clear();
            described.clear();
            throw e;
        }
    }

    private long store(List<Rows> messages, List<Ready> targets) {
        long rows = 0;
        long refused = 0;
        Target.Way way = new Target.Way(false, false, true);
        for (int i = 0; i < messages.size(); i++) {
            Ready to = targets.get(i);
            Rejects rejects = to.rejects();
            try {
                Session session = transactions.join(sink.database());
                Feed feed = messages.get(i).feed();
                Rejects.Counts counts = Rejects.write(rejects, session, to.target(), feed, way);
                rows += counts.rows();
                refused += counts.rejected();
                if (rejects != null) {
                    rejects.check(rejected.get() + refused, null);
                }
            } catch (SQLException e) {
                throw sink.database()
                        .failure(e)
                        .at("writing " + names.of(messages.get(i).table()));
            }
        }
        long setAside = refused;
        if (setAside > 0) {
            transactions.afterCommit(() -> rejected.addAndGet(setAside));
        }
        return rows;
    }

    private synchronized Ready ready(Table shape) {
        if (ready.size() > MOST_SHAPES) {
            ready.clear();
        }
        return ready.computeIfAbsent(shape, unknown -> {
            TableName name = names.of(shape);
            return sink.database().ask(Database.Role.LEDGER, session -> {
                Target target =
                        sink.statement() != null ? statement(session, shape, name) : table(session, shape, name);
                if (!target.isKeyed()) {
                    sink.dialect()
                            .notice(
                                    "messages for " + name
                                            + " are inserted with no key to upsert by, so one that is delivered twice is stored twice");
                }
                String rejectTable = sink.options().getRejectTable();
                return new Ready(
                        target,
                        rejectTable == null
                                ? null
                                : new Rejects(
                                        sink, session, names.beside(rejectTable, shape), shape, name, "messages"));
            });
        });
    }

    private Target statement(Session session, Table shape, TableName name) throws SQLException {
        if (!prepared.contains(name)) {
            session.execute(Preparation.customSql(sink, shape));
            prepared.add(name);
        }
        return new StatementTarget(sink, shape);
    }

    /** The save modes apply once, to a table's first message. */
    private Target table(Session session, Table shape, TableName name) throws SQLException {
        if (sink.stages()) {
            throw new SyncException(
                    "REPLACE_DATA needs a run that ends, and these messages come from no jdbcsync consumer");
        }
        Preparation plan = new Preparation(sink, session, shape, name);
        if (prepared.contains(name)) {
            session.execute(plan.alterations());
        } else {
            plan.check();
            session.execute(plan.statements(false, true));
            session.execute(
                    plan.deferredDdl(false).stream().map(DeferredDdl::statement).toList());
            session.execute(Preparation.customSql(sink, shape));
            prepared.add(name);
        }
        described.clear();
        Table table = sink.describe(session, name);
        if (table == null) {
            prepared.remove(name);
            throw new SyncException(name + " has gone");
        }
        return new TableTarget(sink, shape, table, plan.creates());
    }
}
