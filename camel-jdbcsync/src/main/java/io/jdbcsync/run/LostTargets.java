package io.jdbcsync.run;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.ledger.RunEntry;
import io.jdbcsync.ledger.RunStore;
import io.jdbcsync.ledger.TargetEntry;
import io.jdbcsync.ledger.TargetStore;
import io.jdbcsync.plan.Job;
import io.jdbcsync.schema.Sink;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What has become of the last run's targets: a table that is gone or empty has lost what its receipts claim. */
final class LostTargets {
    private static final Logger LOG = LoggerFactory.getLogger(LostTargets.class);

    private final List<Loss> losses = new ArrayList<>();
    private final List<Loss> survivors = new ArrayList<>();

    private record Loss(Sink sink, TargetStore store, TargetEntry target, Set<String> sources) {}

    /** @param marked the sources of which the next run would skip what earlier ones have copied */
    LostTargets(Job job, String id, RunEntry last, Set<String> marked) {
        Set<Object> seen = new HashSet<>();
        for (Sink sink : job.sinks()) {
            TargetStore store = TargetDatabase.store(sink, id);
            if (seen.add(TargetDatabase.key(sink)) && store.ledger().exists()) {
                for (TargetEntry target : sink.database().ask(Database.Role.LEDGER, store::targets)) {
                    // Another process's new run may own the targets by now; this one will adopt that run.
                    boolean current =
                            target.scope().equals(last.scope()) && target.state() != TargetEntry.State.CLAIMED;
                    if ((current || !marked.isEmpty()) && !target.is(TargetEntry.Fact.STATEMENT)) {
                        inspect(sink, store, target, id, current, marked);
                    }
                }
            }
        }
    }

    private void inspect(
            Sink sink, TargetStore store, TargetEntry target, String id, boolean current, Set<String> marked) {
        sink.database().run(Database.Role.LEDGER, session -> {
            Set<String> sources = current ? store.sources(session, target, false) : new HashSet<>();
            if (!marked.isEmpty()) {
                store.sources(session, target, true).stream()
                        .filter(marked::contains)
                        .forEach(sources::add);
            }
            if (current || !sources.isEmpty()) {
                boolean staging = target.is(TargetEntry.Fact.STAGED) && target.state() == TargetEntry.State.PREPARED;
                TableName name = staging ? TargetDatabase.staging(id, target.table()) : target.table();
                boolean lost = sink.describe(session, name) == null
                        || (!sources.isEmpty() && !sink.hasRows(session, name, List.of()));
                (lost ? losses : survivors).add(new Loss(sink, store, target, sources));
            }
        });
    }

    boolean hasLosses() {
        return !losses.isEmpty();
    }

    Set<String> lostSources() {
        return losses.stream().flatMap(loss -> loss.sources().stream()).collect(Collectors.toSet());
    }

    boolean hasSurvivorsWithoutKey() {
        return survivors.stream()
                .anyMatch(kept -> !kept.sources().isEmpty()
                        && kept.sink().leavesRerunsOpen()
                        && kept.sink().database().ask(Database.Role.LEDGER, session -> {
                            Table table =
                                    kept.sink().describe(session, kept.target().table());
                            return table != null
                                    && table.keys().stream()
                                            .allMatch(key -> table.columns(key.columns()).stream()
                                                    .anyMatch(Column::nullable))
                                    && kept.sink().options().getPrimaryKeys() == null;
                        }));
    }

    /** The marks go first: a receipt that is forgotten behind a mark would never be missed. */
    void forgetLosses(RunStore runs) {
        runs.last().ifPresent(runs::forgetDone);
        for (Loss loss : losses) {
            LOG.info("{} is gone or empty, so it is copied again", loss.target().table());
            loss.sink()
                    .database()
                    .run(Database.Role.LEDGER, session -> loss.store().forget(session, loss.target(), loss.sources()));
        }
    }
}
