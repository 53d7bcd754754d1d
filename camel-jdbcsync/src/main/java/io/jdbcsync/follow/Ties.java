package io.jdbcsync.follow;

import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.plan.Plan;
import io.jdbcsync.plan.TargetDatabase;
import io.jdbcsync.schema.References;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What ties a target's rows to others.
 *
 * @param children the foreign keys that refer to it
 * @param foreign those among them that would follow a delete although the source has no such rule
 * @param parents its own, to other targets
 */
record Ties(
        References references,
        List<ForeignKey> children,
        List<ForeignKey> foreign,
        List<ForeignKey> parents,
        Set<Trait> traits) {
    /** What else does. */
    enum Trait {
        /** They fire, and so should see each change. */
        TRIGGERS,
        /** Other source tables fill it too. */
        SHARED,
        /** A unique index beside the key, or what the catalog cannot tell from one. */
        SECOND_KEY
    }

    /** Reads those of one database's targets, and each catalog once. */
    static final class Finder {
        private final Plan plan;
        private final TargetDatabase database;
        private final Set<TableName> known = new HashSet<>();
        private @Nullable References references;
        private @Nullable References ofSource;

        Finder(Plan plan, TargetDatabase database) {
            this.plan = plan;
            this.database = database;
            plan.flows().stream()
                    .filter(flow -> flow.database().equals(database))
                    .forEach(flow -> known.add(flow.target()));
        }

        Ties of(Session session, Flow flow, Load load) throws SQLException {
            Dialect dialect = flow.sink().dialect();
            TableName name = flow.target();
            boolean enforced = !dialect.lacks(Dialect.Lack.ENFORCED_KEYS);
            if (known.add(name) || references == null) {
                references = enforced
                        ? database.referencesNow(session, known)
                        : new References(session, dialect, Set.of(), References.Reach.OWN_SCHEMAS);
            }
            References all = references;
            Set<Trait> traits = EnumSet.noneOf(Trait.class);
            if (!flow.sink().options().suspendsTriggers()
                    && !dialect.catalog().triggers(session, name).isEmpty()) {
                traits.add(Trait.TRIGGERS);
            }
            if (!database.hasOneStream(name)) {
                traits.add(Trait.SHARED);
            }
            if ((enforced || !dialect.lacks(Dialect.Lack.INDEXES))
                    && (load.key().isEmpty()
                            ? !load.table().keys().isEmpty()
                            : !load.caseKeys().isEmpty()
                                    || load.table().keys().size() > 1
                                    || !dialect.catalog().keepsRowsApart(session, name, load.key()))) {
                traits.add(Trait.SECOND_KEY);
            }
            List<ForeignKey> children = all.to(name);
            return new Ties(
                    all,
                    children,
                    children.stream()
                            .filter(key -> key.cascades() && !cascadesInSource(flow, key))
                            .toList(),
                    all.around(name).stream()
                            .filter(key -> key.child().equals(name) || !children.contains(key))
                            .toList(),
                    traits);
        }

        private boolean cascadesInSource(Flow parent, ForeignKey key) {
            List<TableName> children = plan.flowsInto(database, key.child()).stream()
                    .map(flow -> flow.source().table().name())
                    .toList();
            if (!children.isEmpty() && ofSource == null) {
                ofSource = plan.sourceReferences();
            }
            return ofSource != null
                    && ofSource.to(parent.source().table().name()).stream()
                            .anyMatch(own -> own.cascades() && children.contains(own.child()));
        }
    }

    boolean is(Trait trait) {
        return traits.contains(trait);
    }

    /** Whether its changes may have to keep their place among other tables'. */
    boolean reachOtherTables() {
        return !children.isEmpty() || !parents.isEmpty() || is(Trait.TRIGGERS) || is(Trait.SHARED);
    }

    /** Whether the target may refuse in one order what it takes in another. */
    boolean mayRefuse() {
        return !children.isEmpty() || !parents.isEmpty() || is(Trait.TRIGGERS) || is(Trait.SECOND_KEY);
    }
}
