package io.jdbcsync.run;

import static java.util.stream.Collectors.joining;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Index;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.DeferredDdl;
import io.jdbcsync.ledger.TargetEntry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Ends a run in one database, under the job's lock. The ledger says what is left to do, so any process can. */
record Finisher(Run run, TargetDatabase targetDb, Session session) {

    void finish() throws SQLException {
        List<TargetEntry> all = targetDb.store().targets(session).stream()
                .filter(target -> target.uid().equals(run.entry().uid()) && target.state() != TargetEntry.State.CLAIMED)
                .sorted(Comparator.comparing(target -> targetDb.references().depth(target.table())))
                .toList();
        List<TargetEntry> tables = all.stream()
                .filter(target -> !target.is(TargetEntry.Fact.STATEMENT))
                .toList();
        List<TargetEntry> staged = tables.stream()
                .filter(target -> target.is(TargetEntry.Fact.STAGED))
                .toList();
        SyncException refusal = publish(staged.stream()
                .filter(target -> target.state() == TargetEntry.State.PREPARED)
                .toList());
        if (refusal != null) {
            run.abandon(refusal);
        }
        for (TargetEntry target : staged) {
            if (dialect().catalog().describe(session, staging(target)) != null) {
                session.execute(dialect().ddl().drop(staging(target)));
            }
        }
        Set<String> ids = targetDb.store().owing(session);
        List<TargetEntry> owing =
                tables.stream().filter(target -> ids.contains(target.id())).toList();
        for (TargetEntry target : owing) {
            deferredDdl(target.table(), DeferredDdl.Stage.INDEX);
        }
        for (TargetEntry target : tables) {
            advance(target.table());
        }
        for (TargetEntry target : owing) {
            deferredDdl(target.table(), DeferredDdl.Stage.FOREIGN_KEY);
        }
        if (refusal != null) {
            throw refusal.advising(
                    "The target keeps its old rows, and the run is abandoned: the next one starts afresh.");
        }
        session.begin();
        for (TargetEntry target : all) {
            targetDb.store().save(session, target.in(TargetEntry.State.FINISHED));
        }
        session.commit();
    }

    private Dialect dialect() {
        return targetDb.database().dialect();
    }

    private TableName staging(TargetEntry target) {
        return TargetDatabase.staging(run.entry().job(), target.table());
    }

    /** One transaction replaces all tables' rows. Answers the refusal if the target does not take them. */
    private @Nullable SyncException publish(List<TargetEntry> parentsFirst) throws SQLException {
        if (parentsFirst.isEmpty()) {
            return null;
        }
        List<Load> loads = new ArrayList<>();
        for (TargetEntry target : parentsFirst) {
            Table table = dialect().catalog().describe(session, target.table());
            Table staging = dialect().catalog().describe(session, staging(target));
            if (table == null || staging == null) {
                throw new SyncException(target.table() + " or its staging table has gone; start again with --restart");
            }
            loads.add(new Load(table, table.columns(staging.columnNames()), List.of(), List.of(), 0, Set.of()));
        }
        try {
            session.begin();
            for (int i = parentsFirst.size() - 1; i >= 0; i--) {
                targetDb.store().save(session, parentsFirst.get(i).in(TargetEntry.State.FINISHED));
                session.executeSlow(
                        "DELETE FROM " + dialect().quote(parentsFirst.get(i).table()));
            }
            for (int i = 0; i < loads.size(); i++) {
                dialect().writer().insertFrom(session, loads.get(i), staging(parentsFirst.get(i)));
            }
            session.commit();
            return null;
        } catch (SQLException e) {
            SyncException failure = targetDb.database().failure(e);
            if (!failure.failure().isRefusedRow()) {
                throw e;
            }
            session.rollback();
            return failure.at("replacing the rows of "
                    + parentsFirst.stream()
                            .map(target -> target.table().toString())
                            .limit(5)
                            .collect(joining(", ")));
        }
    }

    /** Does the table's chores up to this stage. */
    void deferredDdl(TableName table, DeferredDdl.Stage upTo) throws SQLException {
        for (DeferredDdl deferred : targetDb.store().deferredDdl(session, table)) {
            if (deferred.stage().compareTo(upTo) <= 0) {
                attempt(deferred);
                targetDb.store().settle(session, deferred);
            }
        }
    }

    private void attempt(DeferredDdl deferred) throws SQLException {
        // A process may have died between a chore and its record, and a repeated foreign key is not always refused.
        if (deferred.stage() == DeferredDdl.Stage.FOREIGN_KEY && isDone(deferred)) {
            return;
        }
        try {
            session.executeSlow(deferred.statement());
        } catch (SQLException e) {
            SyncException failure = targetDb.database().failure(e);
            if (failure.failure() == Failure.TRANSIENT) {
                throw e;
            } else if (isDone(deferred)) {
                return;
            } else if (deferred.stage() != DeferredDdl.Stage.INDEX) {
                throw failure.at(deferred.statement())
                        .advising("All rows are copied; mend that, and the same job adds the key and finishes.");
            }
            dialect()
                    .notice(deferred.table() + " goes without the index " + deferred.name() + ": "
                            + failure.getMessage());
        }
    }

    private boolean isDone(DeferredDdl deferred) throws SQLException {
        if (deferred.stage() == DeferredDdl.Stage.FOREIGN_KEY) {
            return dialect().catalog().foreignKeys(session, deferred.table().sibling("")).stream()
                    .anyMatch(key ->
                            key.child().equals(deferred.table()) && key.name().equals(deferred.name()));
        }
        Table table = dialect().catalog().describe(session, deferred.table());
        return table != null
                && table.indexes().stream()
                        .anyMatch(index -> deferred.stage() == DeferredDdl.Stage.INDEX
                                ? index.name().equals(deferred.name())
                                : index.role() == Index.Role.PRIMARY);
    }

    private void advance(TableName name) throws SQLException {
        for (Column column : dialect().catalog().columns(session, name)) {
            if (column.fill() == Column.Fill.IDENTITY) {
                try {
                    dialect().ddl().advance(session, name, column);
                } catch (SQLException e) {
                    SyncException failure = targetDb.database().failure(e);
                    if (failure.failure() == Failure.TRANSIENT) {
                        throw e;
                    }
                    dialect()
                            .notice(name + "." + column.name()
                                    + " could not be made to count on from the copied values: " + failure.getMessage());
                }
            }
        }
    }
}
