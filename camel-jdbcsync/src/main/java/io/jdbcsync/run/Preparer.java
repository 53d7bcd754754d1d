package io.jdbcsync.run;

import io.jdbcsync.connection.Ticker;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Ddl;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.DeferredDdl;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.ledger.TargetStore;
import io.jdbcsync.options.SinkOptions;
import io.jdbcsync.read.TablePlan;
import io.jdbcsync.schema.Preparation;
import io.jdbcsync.schema.Sink;
import io.jdbcsync.write.Rejects;
import io.jdbcsync.write.StatementTarget;
import io.jdbcsync.write.TableTarget;
import io.jdbcsync.write.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Prepares one target under the job's lock: claim it, apply the save modes, mark it. Each step is safe to repeat. */
record Preparer(Run run, TargetDatabase targetDb, Sink sink, TablePlan tablePlan, Table shape, Session session) {

    TargetDatabase.Ready ready(TableName name, boolean whole, boolean alone, Ticker.Task held) throws SQLException {
        TargetStore store = targetDb.store();
        TargetEntry entry = store.target(session, name).orElse(null);
        if (entry == null || !entry.uid().equals(run.entry().uid()) || entry.state() == TargetEntry.State.CLAIMED) {
            run.checkCurrent();
            entry = prepare(name, entry, whole, alone, held);
        }
        Target target = sink.statement() != null ? new StatementTarget(sink, shape) : table(entry);
        refuseWithoutKey(target, name, whole);
        Rejects rejects = null;
        if (sink.options().getRejectTable() != null) {
            store.ledger().provideLock(session, targetDb.rejectLock());
            rejects = new Rejects(
                    sink,
                    session,
                    targetDb.rejectTable(sink, shape),
                    shape,
                    name,
                    run.entry().uid());
        }
        return new TargetDatabase.Ready(entry, target, rejects, alone, new AtomicBoolean());
    }

    private void refuseWithoutKey(Target target, TableName name, boolean whole) {
        if (!target.isKeyed() && (!whole || tablePlan.rereads())) {
            throw new SyncException(name + " has no key to upsert by, and "
                    + (whole
                            ? "cursorOverlap or a NULL in cursorColumn makes each run read some rows again"
                            : "pieces of a chunk have no receipt, so a resumed run would double them; send the producer the Rows whole, or")
                    + " give it one, or name one with primaryKeys");
        }
    }

    private TableTarget table(TargetEntry entry) throws SQLException {
        TableName name = entry.is(TargetEntry.Fact.STAGED)
                ? TargetDatabase.staging(run.entry().job(), entry.table())
                : entry.table();
        if (sink.options().isAddColumns()) {
            for (TableName table : new LinkedHashSet<>(List.of(entry.table(), name))) {
                session.execute(new Preparation(sink, session, shape, table).alterations());
            }
        }
        Table table = sink.describe(session, name);
        if (table == null) {
            throw new SyncException(name + " has gone in the middle of the run");
        }
        TableTarget target = new TableTarget(sink, shape, table, entry.is(TargetEntry.Fact.CREATED));
        target.mapping().warnings().forEach(sink.dialect()::notice);
        return target;
    }

    private TargetEntry prepare(
            TableName name, @Nullable TargetEntry before, boolean whole, boolean alone, Ticker.Task held)
            throws SQLException {
        Preflight.refuseSelf(run.job(), sink, tablePlan, name);
        Preflight.refuseDoubling(session, targetDb.store(), sink, run.entry(), tablePlan, shape, name);
        TargetEntry entry =
                new TargetEntry(name, run.entry().uid(), run.entry().scope(), TargetEntry.State.CLAIMED, Set.of());
        if (sink.statement() != null) {
            refuseWithoutKey(new StatementTarget(sink, shape), name, whole);
            return mark(claim(entry.with(TargetEntry.Fact.STATEMENT, true), before), true);
        }
        Preparation plan = new Preparation(sink, session, shape, name);
        plan.check();
        List<DeferredDdl> owed = targetDb.store().deferredDdl(session, name);
        boolean keyIsOwed = !plan.creates()
                && owed.stream().anyMatch(deferred -> deferred.stage() == DeferredDdl.Stage.PRIMARY_KEY);
        if (!keyIsOwed) {
            refuseWithoutKey(new TableTarget(sink, shape, plan.outcome(), false), name, whole);
        }
        refuseCascades(name, plan);
        entry = claim(
                entry.with(
                                TargetEntry.Fact.CREATED,
                                plan.creates() || (before != null && before.is(TargetEntry.Fact.CREATED)))
                        .with(TargetEntry.Fact.STAGED, sink.stages()),
                before);
        loosen(name);
        boolean keyLater = alone && buildsKeyLater(plan);
        for (DeferredDdl deferred : plan.creates() ? owed : List.<DeferredDdl>of()) {
            targetDb.store().settle(session, deferred);
        }
        for (DeferredDdl deferred : plan.deferredDdl(keyLater)) {
            targetDb.store().owe(session, deferred);
        }
        List<String> statements = new ArrayList<>(plan.statements(
                keyLater, !targetDb.references().fromOutside(name).isEmpty()));
        if (sink.stages()) {
            TableName staging = TargetDatabase.staging(run.entry().job(), name);
            Ddl ddl = sink.dialect().ddl();
            statements.addAll(sink.describe(session, staging) == null ? List.of() : List.of(ddl.drop(staging)));
            statements.addAll(ddl.create(plan.staging(staging)));
        }
        held.run();
        session.begin();
        for (String statement : statements) {
            session.executeSlow(statement);
        }
        session.commit();
        if (keyIsOwed) {
            new Finisher(run, targetDb, session).deferredDdl(name, DeferredDdl.Stage.PRIMARY_KEY);
        }
        String weakness = plan.creates() ? null : sink.dialect().catalog().weakness(session, name);
        if (weakness != null) {
            sink.dialect().notice(name + " may not get every row once: " + weakness);
        }
        return mark(entry, false);
    }

    /** A key that is built afterwards refuses nothing meanwhile, so no row may be able to repeat it. */
    private boolean buildsKeyLater(Preparation plan) {
        return plan.creates()
                && sink.dialect().ddl().buildsKeyAfterLoad()
                && tablePlan.chunks() > 1
                && tablePlan.isCutByPrimaryKey()
                && !tablePlan.rereads()
                && !shape.primaryKey().isEmpty()
                && !sink.stages()
                && sink.options().getPrimaryKeys() == null
                && sink.options().getColumnTypes() == null
                && sink.options().getRejectTable() == null
                && sink.options().getCustomSql() == null;
    }

    private TargetEntry claim(TargetEntry entry, @Nullable TargetEntry before) throws SQLException {
        session.begin();
        targetDb.store().save(session, entry);
        if (before != null && !before.scope().equals(entry.scope())) {
            // An increment rests on the rows of earlier runs, so a later start must be able to miss them.
            Set<String> sources = run.job().options().getCursorColumn() == null
                    ? new HashSet<>()
                    : targetDb.store().sources(session, before, true);
            sources.removeIf(source -> !run.isIncrement(source));
            targetDb.store().pruneReceipts(session, before);
            targetDb.store().noteEarlier(session, entry, sources);
        }
        session.commit();
        return entry;
    }

    /** The user's own statement commits with the mark, so that it runs once. */
    private TargetEntry mark(TargetEntry claimed, boolean statement) throws SQLException {
        session.begin();
        session.execute(Preparation.customSql(sink, shape));
        boolean empty = !statement && (sink.stages() || !sink.hasRows(session, claimed.table(), List.of()));
        TargetEntry entry = claimed.with(TargetEntry.Fact.BEGAN_EMPTY, empty).in(TargetEntry.State.PREPARED);
        targetDb.store().save(session, entry);
        session.commit();
        return entry;
    }

    private void refuseCascades(TableName name, Preparation plan) throws SQLException {
        for (ForeignKey key : sink.options().empties() && !plan.creates()
                ? targetDb.references().fromOutside(name)
                : List.<ForeignKey>of()) {
            if (key.cascades() && sink.hasRows(session, key.child(), List.of())) {
                throw new SyncException("emptying " + name + " would also change " + key.child() + " through "
                        + key.name() + "; copy that table too, or upsert instead");
            }
        }
    }

    /** Drops, until the end of the run, the foreign keys that no order of writing can satisfy or that forbid emptying. */
    private void loosen(TableName name) throws SQLException {
        Dialect dialect = sink.dialect();
        boolean emptiedNow = sink.options().empties() && !sink.stages();
        List<ForeignKey> wanted = targetDb.references().around(name).stream()
                .filter(key -> emptiedNow || targetDb.references().isCyclic(key))
                .toList();
        for (ForeignKey key : wanted) {
            if (dialect.catalog().foreignKeys(session, key.child().sibling("")).contains(key)) {
                if (sink.options().getSchemaSaveMode() != SinkOptions.SchemaSaveMode.RECREATE_SCHEMA) {
                    dialect.notice("the foreign key " + key.name() + " of " + key.child()
                            + " is dropped for the load, and added again at its end");
                    targetDb.store()
                            .owe(
                                    session,
                                    new DeferredDdl(
                                            key.child(),
                                            DeferredDdl.Stage.FOREIGN_KEY,
                                            key.name(),
                                            dialect.ddl().add(key)));
                }
                session.execute(dialect.ddl().drop(key));
            }
        }
    }
}
