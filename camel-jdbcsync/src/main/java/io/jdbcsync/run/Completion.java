package io.jdbcsync.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.DeferredDdl;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Lookahead;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.Debts;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Job;
import io.jdbcsync.plan.Plan;
import io.jdbcsync.plan.TargetDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What tables need once their rows are in: keys and indexes, checks, foreign keys, counters, views and triggers, in that order. */
public record Completion(Plan plan, TargetDatabase database, TargetDatabase.Sessions sessions) {
    private record Debt(Debts debts, DeferredDdl ddl) {}

    /** How much is done. A follower's tables agree with each other only once it has caught up, and triggers would act on its changes. */
    public enum Extent {
        /** What changes are applied by. */
        KEYS,
        RULES,
        ALL
    }

    public void complete(List<TableName> tables) throws SQLException {
        complete(tables, plan.job().is(Job.Trait.FOLLOWS) ? Extent.KEYS : Extent.ALL);
    }

    /** A table without a primary key needs its unique ones from the start. */
    private boolean isKey(DeferredDdl ddl) {
        return ddl.stage() != DeferredDdl.Stage.UNIQUE
                || plan.flowsInto(database, ddl.table()).stream()
                        .anyMatch(flow -> flow.shape().primaryKey().isEmpty());
    }

    public void complete(List<TableName> tables, Extent extent) throws SQLException {
        List<Debt> owed = owed(tables);
        List<SchemaSteps> schemas = plan.schemas(database).stream()
                .map(schema -> new SchemaSteps(plan, schema, sessions.target()))
                .toList();
        for (DeferredDdl.Stage stage : DeferredDdl.Stage.values()) {
            if ((extent == Extent.KEYS && stage == DeferredDdl.Stage.CHECK)
                    || (extent == Extent.RULES && stage == DeferredDdl.Stage.TRIGGER)) {
                return;
            }
            build(
                    stage,
                    owed.stream()
                            .filter(debt -> debt.ddl().stage() == stage && (extent != Extent.KEYS || isKey(debt.ddl())))
                            .toList());
            for (SchemaSteps schema : schemas) {
                if (stage == DeferredDdl.Stage.SETUP) {
                    schema.setUp();
                } else {
                    schema.run(stage);
                }
            }
            if (stage == DeferredDdl.Stage.SEQUENCE && plan.job().is(Job.Trait.FOLLOWS)) {
                for (SchemaSteps schema : schemas) {
                    schema.warnOfIdleSequences();
                }
            }
            // A rule that the rows break must not hold the counters back.
            if (stage == DeferredDdl.Stage.INDEX) {
                Counters counters = new Counters(plan, database, sessions.target());
                try (Lookahead ahead = new Lookahead(dialect(), tables)) {
                    for (TableName table : tables) {
                        counters.advance(table);
                    }
                }
            }
        }
    }

    /** Builds the table's primary key if it is owed one, and answers whether it was. */
    public boolean buildKey(TableName table) throws SQLException {
        boolean any = false;
        for (Debts debts : database.debts(sessions)) {
            for (DeferredDdl ddl : debts.of(table)) {
                if (ddl.stage() == DeferredDdl.Stage.PRIMARY_KEY) {
                    build(sessions.target(), List.of(new Debt(debts, ddl)));
                    any = true;
                }
            }
        }
        return any;
    }

    private List<Debt> owed(List<TableName> tables) throws SQLException {
        List<Debt> owed = new ArrayList<>();
        for (Debts debts : database.debts(sessions)) {
            for (TableName table : debts.among(tables)) {
                for (DeferredDdl ddl : debts.of(table)) {
                    if (isWanted(ddl)) {
                        owed.add(new Debt(debts, ddl));
                    } else {
                        dialect().notice(table + " is still owed " + ddl.name() + ", which this job does not keep");
                    }
                }
            }
        }
        return owed;
    }

    /** Keeping less is a way past a rule that the rows break. */
    private boolean isWanted(DeferredDdl ddl) throws SQLException {
        return (ddl.stage() != DeferredDdl.Stage.CHECK && ddl.stage() != DeferredDdl.Stage.REFERENCE)
                || new Builder(plan, database, sessions.target())
                        .draft(ddl).stream()
                                .flatMap(draft -> draft.owed().stream())
                                .anyMatch(own -> own.stage() == ddl.stage());
    }

    private Dialect dialect() {
        return database.database().dialect();
    }

    /** Each table's statements run in their order, beside other tables'. A foreign key locks two tables, so those take turns. */
    private void build(DeferredDdl.Stage stage, List<Debt> due) throws SQLException {
        Map<Boolean, List<Debt>> apart = due.stream()
                .collect(Collectors.partitioningBy(
                        debt -> dialect().ddl().runsBesideOthers(debt.ddl().statement())));
        together(requireNonNull(apart.get(true)).stream().map(List::of).toList());
        List<Debt> rest = requireNonNull(apart.get(false));
        together(List.copyOf(rest.stream()
                .collect(groupingBy(
                        debt -> stage.compareTo(DeferredDdl.Stage.CHECK) <= 0
                                ? debt.ddl().table()
                                : stage,
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()));
    }

    private void together(List<List<Debt>> units) throws SQLException {
        int threads = dialect().lacks(Dialect.Lack.SERVER)
                ? 1
                : Math.min(PoolShare.threads(plan.job()), dialect().mostWriters());
        if (threads == 1 || units.size() <= 1) {
            build(sessions.target(), units.stream().flatMap(List::stream).toList());
            return;
        }
        // The largest go first, so that no core is left with one at the end.
        Map<TableName, Long> rows = plan.flows().stream()
                .collect(groupingBy(
                        Flow::target,
                        Collectors.summingLong(flow -> flow.source().rows())));
        plan.job()
                .threads()
                .forEach(
                        units.stream()
                                .sorted(Comparator.comparing(unit ->
                                        -rows.getOrDefault(unit.get(0).ddl().table(), 0L)))
                                .toList(),
                        threads,
                        unit -> database.database().once(Database.Role.WRITE, session -> {
                            build(session, unit);
                            return true;
                        }));
    }

    private void build(Session session, List<Debt> unit) throws SQLException {
        SyncException first = null;
        for (Debt debt : unit) {
            try {
                new Builder(plan, database, session).build(debt.ddl());
                synchronized (sessions) {
                    debt.debts().settle(debt.ddl());
                }
            } catch (SyncException e) {
                // The target had these keys before, so one that the rows break must not keep it from the others.
                if (debt.ddl().stage() != DeferredDdl.Stage.FOREIGN_KEY || e.failure() == Failure.TRANSIENT) {
                    throw e;
                }
                first = first != null ? first : e;
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
