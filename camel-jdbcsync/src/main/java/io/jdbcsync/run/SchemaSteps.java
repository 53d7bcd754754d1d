package io.jdbcsync.run;

import static java.util.Objects.requireNonNull;

import io.jdbcsync.data.Failure;
import io.jdbcsync.data.LeftBehind;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.dialect.DeferredDdl;
import io.jdbcsync.dialect.SchemaDraft;
import io.jdbcsync.dialect.SchemaObject;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.options.Keep;
import io.jdbcsync.plan.Plan;
import io.jdbcsync.plan.SchemaPlan;
import io.jdbcsync.schema.Drafting;
import io.jdbcsync.schema.TargetObjects;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Creates what belongs to no table: types and routines before the tables, and sequences and views after the rows. */
public record SchemaSteps(Plan plan, SchemaPlan schema, Session session) {
    /** Drops the views that RECREATE_SCHEMA will make again. */
    void clear() throws SQLException {
        for (String statement : schema.drops(session)) {
            session.executeSlow(statement);
            schema.settle(statement);
        }
    }

    public void setUp() throws SQLException {
        for (List<SchemaDraft.Step> due = schema.due(session, DeferredDdl.Stage.SETUP);
                !due.isEmpty();
                due = schema.due(session, DeferredDdl.Stage.SETUP)) {
            Drafting before = requireNonNull(schema.drafted(session));
            Map<SchemaObject, String> refusals = run(due, before.draft());
            due.forEach(step -> schema.settle(step.statement()));
            refusals.forEach(schema::refuse);
            requireNonNull(schema.drafted(session)).left().forEach((object, reason) -> {
                if (!before.left().containsKey(object)) {
                    plan.leave(object.left(reason));
                }
            });
        }
    }

    void run(DeferredDdl.Stage stage) throws SQLException {
        List<SchemaDraft.Step> due = schema.due(session, stage);
        if (!due.isEmpty()) {
            run(due, requireNonNull(schema.drafted(session)).draft())
                    .forEach((object, reason) -> plan.leave(object.left(reason)));
        }
    }

    /** An application that finds its sequence at the start gives out keys that the copied rows have. */
    void warnOfIdleSequences() throws SQLException {
        Drafting drafting = schema.drafted(session);
        if (drafting == null || drafting.draft().keeps(Keep.DEFAULTS)) {
            return;
        }
        SchemaDraft draft = drafting.draft();
        TargetObjects target = new TargetObjects(draft.to(), session, List.of());
        for (SchemaObject object : drafting.left().keySet()) {
            if (object.kind() == SchemaObject.Kind.SEQUENCE
                    && !draft.has(object.owner())
                    && target.has(draft, object)) {
                draft.to()
                        .notice("the sequence " + draft.target(object.owner())
                                + " is not moved on to where the source's stands;"
                                + " set it before the application starts, or follow and cut over with keep=defaults");
            }
        }
    }

    /** Answers the objects that the target has refused. */
    private Map<SchemaObject, String> run(List<SchemaDraft.Step> steps, SchemaDraft draft) throws SQLException {
        Map<SchemaObject, String> refusals = new LinkedHashMap<>();
        for (SchemaDraft.Step step : steps) {
            SchemaObject object = step.object();
            try {
                if (!refusals.containsKey(object)) {
                    draft.to().ddl().run(session, step.statement());
                }
            } catch (SQLException e) {
                SyncException failure = schema.database().database().failure(e);
                if (failure.failure() == Failure.TRANSIENT) {
                    throw failure;
                } else if (object == null) {
                    plan.leave(new LeftBehind(
                            "statement",
                            step.stage().name().toLowerCase(Locale.ROOT),
                            Builder.REFUSED + failure.getMessage(),
                            step.statement()));
                } else if (step.always() || !new TargetObjects(draft.to(), session, List.of()).has(draft, object)) {
                    refusals.put(object, Builder.REFUSED + failure.getMessage());
                }
            }
        }
        return refusals;
    }
}
