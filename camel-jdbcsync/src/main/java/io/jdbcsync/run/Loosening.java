package io.jdbcsync.run;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.data.Failure;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.DeferredDdl;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Grants;
import io.jdbcsync.ledger.Debts;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Plan;
import io.jdbcsync.plan.TargetDatabase;
import io.jdbcsync.schema.References;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Drops foreign keys of a job's targets for a while. Each is owed in the ledger first, so whoever finishes adds it again. */
public record Loosening(Plan plan, TargetDatabase database) {
    /**
     * For a job that follows a log. Tables that are read at different moments break even a key that the source has too, until the log
     * has passed those moments. If one has refused a row, all such keys of its database are dropped. Answers whether that one was.
     */
    public static boolean after(SyncException refusal, Plan plan) {
        boolean any = false;
        for (TargetDatabase database : plan.targets().all()) {
            any |= database.locked(sessions -> new Loosening(plan, database).after(refusal, sessions));
        }
        return any;
    }

    private boolean after(SyncException refusal, TargetDatabase.Sessions sessions) throws SQLException {
        References ours = database.referencesNow(sessions.target(), Set.of());
        List<ForeignKey> keys = new ArrayList<>(plan.flows().stream()
                .filter(flow -> flow.database().equals(database))
                .flatMap(flow -> ours.around(flow.target()).stream())
                .distinct()
                .toList());
        List<ForeignKey> named =
                keys.stream().filter(key -> isNamedIn(refusal, key.name())).toList();
        if (!named.isEmpty()) {
            References theirs = plan.sourceReferences();
            keys.removeIf(key -> sources(key.parent()).stream()
                    .flatMap(parent -> theirs.to(parent).stream())
                    .noneMatch(own -> sources(key.child()).contains(own.child())));
        }
        if (Collections.disjoint(keys, named)) {
            return false;
        }
        boolean freed = false;
        for (ForeignKey key : keys) {
            freed |= suspend(sessions, key) && named.contains(key);
        }
        return freed;
    }

    private boolean suspend(TargetDatabase.Sessions sessions, ForeignKey key) throws SQLException {
        Debts debts = requireNonNull(database.store()).debts(sessions.ledger());
        debts.owe(List.of(debt(key)));
        try {
            drop(sessions, key);
            tell(
                    key,
                    "is dropped until the job has caught up with the log, since the tables are read at different moments");
            return true;
        } catch (SyncException e) {
            if (e.failure() == Failure.TRANSIENT) {
                throw e;
            }
            debts.settle(debt(key));
            tell(
                    key,
                    "may refuse rows of different moments, and could not be dropped until the job has caught up: "
                            + e.getMessage());
            return false;
        }
    }

    /** Whether the key that has refused a row is dropped now, as by another process of the job. */
    public static boolean isDropped(SyncException refusal, Plan plan) {
        return plan.targets().all().stream()
                .anyMatch(database -> database.ask(sessions -> {
                    Debts debts = requireNonNull(database.store()).debts(sessions.ledger());
                    for (TableName table :
                            debts.among(plan.flows().stream().map(Flow::target).toList())) {
                        if (debts.of(table).stream()
                                .anyMatch(ddl -> ddl.stage() == DeferredDdl.Stage.FOREIGN_KEY
                                        && isNamedIn(refusal, ddl.name()))) {
                            return true;
                        }
                    }
                    return false;
                }));
    }

    private List<TableName> sources(TableName target) {
        return plan.flowsInto(database, target).stream()
                .map(flow -> flow.source().table().name())
                .toList();
    }

    /** Servers share no code for this refusal, but each that can drop a key names it. */
    private static boolean isNamedIn(SyncException refusal, String key) {
        return !key.isEmpty()
                && Pattern.compile("(?<!\\w)" + Pattern.quote(key) + "(?!\\w)")
                        .matcher(refusal.getMessage())
                        .find();
    }

    /** For a run, whose end adds the key again. */
    void owe(TargetDatabase.Sessions sessions, ForeignKey key) throws SQLException {
        tell(key, "is dropped for the load, and added again at its end");
        requireNonNull(database.store()).debts(sessions.ledger()).owe(List.of(debt(key)));
    }

    private DeferredDdl debt(ForeignKey key) {
        return new DeferredDdl(
                key.child(),
                DeferredDdl.Stage.FOREIGN_KEY,
                key.name(),
                dialect().ddl().add(key));
    }

    private void tell(ForeignKey key, String what) {
        dialect().notice("the foreign key " + key.name() + " of " + key.child() + " " + what);
    }

    void drop(TargetDatabase.Sessions sessions, ForeignKey key) {
        try {
            sessions.target().execute(dialect().ddl().drop(key));
        } catch (SQLException e) {
            throw database.database().failure(e, Grants.Access.to(key.child(), Grants.Privilege.ALTER));
        }
    }

    private Dialect dialect() {
        return database.database().dialect();
    }
}
