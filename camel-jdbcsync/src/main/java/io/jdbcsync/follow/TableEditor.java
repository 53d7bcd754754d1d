package io.jdbcsync.follow;

import static java.util.stream.Collectors.groupingBy;

import io.jdbcsync.data.Batch;
import io.jdbcsync.data.ByteVector;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Failure;
import io.jdbcsync.data.RowKind;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Vector;
import io.jdbcsync.dialect.Binding;
import io.jdbcsync.dialect.Change;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Grants;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.dialect.Writer;
import io.jdbcsync.plan.Flow;
import io.jdbcsync.verify.RowEditor;
import io.jdbcsync.write.Mapping;
import io.jdbcsync.write.TableTarget;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The statements by which one flow's changes reach its target table. */
final class TableEditor {
    /** From so many rows on, a bulk protocol repays its round trips. */
    static final int MANY = 300;

    private final Flow flow;
    private final Dialect dialect;
    private final Mapping mapping;
    private final Load load;
    private final int[] key;
    private final Ties ties;
    private final RowEditor rows;
    private final @Nullable Multiset multiset;
    private final boolean enforced;
    private final boolean hasOwnColumns;
    private final boolean loose;

    TableEditor(Session session, Edits edits, Ties.Finder finder) throws SQLException {
        TableTarget target = edits.target().table().orElseThrow();
        flow = edits.flow();
        dialect = flow.sink().dialect();
        mapping = target.mapping();
        load = edits.keyed()
                ? target.load().with(Load.Trait.SETS_KEY)
                : target.load().inserting();
        key = load.positions(keyNames());
        ties = finder.of(session, flow, load);
        rows = new RowEditor(dialect, load, ties.references());
        enforced = target.isEnforced();
        hasOwnColumns = load.table().columns().stream()
                .anyMatch(column ->
                        column.fill() != Column.Fill.GENERATED && !load.names().contains(column.name()));
        multiset = edits.keyed() ? null : new Multiset(dialect, load, hasOwnColumns);
        loose = !flow.database().hasOneStream(flow.target())
                || target.parsesKeys()
                || load.key().stream()
                        .anyMatch(name -> hasSpellings(mapping.source(name).type())
                                || hasSpellings(load.table().column(name).type()));
    }

    private static boolean hasSpellings(Type type) {
        return switch (type.kind()) {
            case TEXT -> type.is(Type.Trait.CASE_BLIND);
            case DECIMAL -> type.size() == 0;
            case FLOAT, DOUBLE, ZONED, INTERVAL, JSON, XML, OTHER -> true;
            default -> false;
        };
    }

    private List<String> keyNames() {
        return load.key().isEmpty() ? load.names() : load.key();
    }

    Flow flow() {
        return flow;
    }

    Table table() {
        return load.table();
    }

    Ties ties() {
        return ties;
    }

    boolean isKeyed() {
        return multiset == null;
    }

    boolean isReferenced() {
        return !ties.children().isEmpty();
    }

    int depth() {
        return ties.references().depth(flow.target());
    }

    /** Whether an insert fails where its key is taken. */
    boolean isEnforced() {
        return enforced;
    }

    /** Whether keys with different bytes may meet one row. */
    boolean isLoose() {
        return loose;
    }

    /** The changes of the rows, in their order. */
    List<RowChange> changes(List<Batch> batches) {
        List<RowChange> halves =
                new ArrayList<>(batches.stream().mapToInt(Batch::size).sum());
        for (Batch batch : batches) {
            Batch values = new Batch(batch.size(), batch.columns());
            ByteVector[] keys = mapping.pick(values, key).columns().stream()
                    .map(Vector::bytes)
                    .toArray(ByteVector[]::new);
            for (int i = 0; i < batch.size(); i++) {
                RowKind kind = batch.kind(i);
                KeyedRow row = new KeyedRow(values, keys, i);
                int order = batch.places() != null && batch.places().get(i) instanceof Ordinal place
                        ? 2 * place.number() + (kind.removes() ? 0 : 1)
                        : -1;
                RowChange change = new RowChange(
                        this,
                        order,
                        kind.removes()
                                ? RowChange.Action.DELETE
                                : kind == RowKind.INSERT || !isKeyed()
                                        ? RowChange.Action.INSERT
                                        : RowChange.Action.UPSERT,
                        row,
                        row);
                if (isKeyed() && row.hasNull()) {
                    throw naming(
                            change,
                            new SyncException(
                                    "its key has a NULL, so no change could find it; name another with primaryKeys"));
                }
                halves.add(change);
            }
        }
        halves.sort(Comparator.comparingInt(RowChange::order));
        List<RowChange> changes = new ArrayList<>(halves.size());
        for (int i = 0; i < halves.size(); i++) {
            RowChange first = halves.get(i);
            if (first.order() % 2 != 0
                    || i + 1 == halves.size()
                    || halves.get(i + 1).order() != first.order() + 1) {
                changes.add(first);
                continue;
            }
            RowChange second = halves.get(++i);
            if (!first.row().equals(second.row())) {
                changes.add(new RowChange(this, second.order(), RowChange.Action.MOVE, second.row(), first.row()));
            } else if (isKeyed()) {
                changes.add(second);
            }
        }
        return changes;
    }

    /** Whether nothing would tell that its changes were folded, unless the target refuses them. */
    boolean folds(List<RowChange> changes) {
        return !ties.is(Ties.Trait.TRIGGERS)
                && maySplit(changes)
                && !(isReferenced() && changes.stream().anyMatch(change -> change.action() == RowChange.Action.MOVE));
    }

    /** Whether folding loses nothing. A removal that waits for its children could take a row with another spelling. */
    boolean maySplit(List<RowChange> changes) {
        if (!hasOwnColumns && !(loose && isReferenced())) {
            return true;
        }
        Set<RowChange.Action> actions = EnumSet.noneOf(RowChange.Action.class);
        changes.forEach(change -> actions.add(change.action()));
        boolean moves = actions.contains(RowChange.Action.MOVE);
        return !(moves && hasOwnColumns)
                && !(loose
                        && isReferenced()
                        && (moves
                                || (actions.contains(RowChange.Action.DELETE)
                                        && actions.contains(RowChange.Action.INSERT))));
    }

    /**
     * Applies changes of one action.
     *
     * @param folded whether no key comes twice, and the order is of no account
     */
    void apply(Session session, List<RowChange> run, boolean folded) {
        RowChange.Action action = run.get(0).action();
        try {
            if (action == RowChange.Action.MOVE) {
                for (RowChange change : run) {
                    move(session, change);
                }
            } else if (multiset != null && action.removes()) {
                for (Map.Entry<KeyedRow, Long> equal : run.stream()
                        .collect(groupingBy(RowChange::row, LinkedHashMap::new, Collectors.counting()))
                        .entrySet()) {
                    Batch row = mapping.apply(equal.getKey().alone());
                    requireFound(
                            multiset.remove(session, row, equal.getValue())
                                    || multiset.applyAfterRules(session, ties.parents(), row, null, equal.getValue()),
                            equal.getKey());
                }
            } else if (action.removes()) {
                List<Batch> keys = keys(RowChange.rows(run));
                rows.refuseCascades(
                        session, action == RowChange.Action.VACATE ? ties.children() : ties.foreign(), keys);
                // The order in which rows of one table are deleted matters where they refer to each other.
                send(
                        session,
                        folded ? load.with(Load.Trait.DISTINCT) : load.without(Load.Trait.DISTINCT),
                        Change.DELETE,
                        keys,
                        run.size());
            } else {
                send(
                        session,
                        !folded
                                ? load.without(Load.Trait.DISTINCT)
                                : loose || ties.mayRefuse() ? load : load.with(Load.Trait.ANY_ORDER),
                        action == RowChange.Action.INSERT ? Change.INSERT : Change.UPSERT,
                        values(run),
                        folded ? run.size() : 0);
            }
        } catch (SQLException e) {
            throw flow.sink()
                    .database()
                    .failure(
                            e,
                            Grants.Access.to(
                                    flow.target(),
                                    Grants.Privilege.SELECT,
                                    Grants.Privilege.INSERT,
                                    Grants.Privilege.UPDATE,
                                    Grants.Privilege.DELETE));
        }
    }

    private List<Batch> keys(List<KeyedRow> some) {
        return KeyedRow.batches(some).stream()
                .map(batch -> mapping.only(batch, key))
                .toList();
    }

    private List<Batch> values(List<RowChange> changes) {
        return KeyedRow.batches(RowChange.rows(changes)).stream()
                .map(mapping::apply)
                .toList();
    }

    private void send(Session session, Load how, Change change, List<Batch> batches, int bulk) throws SQLException {
        session.sending(true);
        try {
            dialect.writer().change(session, bulk < MANY ? how.with(Load.Trait.FEW) : how, Map.of(change, batches));
        } finally {
            session.sending(false);
        }
    }

    private void requireFound(boolean found, KeyedRow row) {
        if (!found) {
            throw new SyncException(
                    flow.target() + " has no key, and lacks the row (" + row
                            + ") that the source has changed or deleted; was it changed there?\n--restart makes the target equal again.");
        }
    }

    /** By an UPDATE, so that the row keeps its other columns, and its children follow as their rules say. */
    private void move(Session session, RowChange change) throws SQLException {
        Batch after = mapping.apply(change.row().alone());
        if (multiset != null) {
            Batch row = mapping.apply(change.from().alone());
            requireFound(
                    multiset.replace(session, row, after)
                            || multiset.applyAfterRules(session, ties.parents(), row, after, 1),
                    change.from());
            return;
        }
        Batch before = mapping.only(change.from().alone(), key);
        Writer writer = dialect.writer();
        Binding binding = new Binding(dialect, load.columns());
        String meets = writer.matchingExactly(load, binding);
        int[] matched = Writer.matchedPositions(load);
        List<String> set = writer.settable(load);
        boolean taken;
        try (PreparedStatement count = session.prepare("SELECT COUNT(*) FROM " + dialect.only(load.table()) + " WHERE "
                + meets + " AND NOT (" + meets + ")")) {
            binding.bind(count, 0, after, 0, matched);
            binding.bind(count, matched.length, before, 0, matched);
            taken = Session.all(count.executeQuery(), row -> row.getLong(1)).get(0) > 0;
        }
        boolean fixed = load.table().columns(load.key()).stream()
                .anyMatch(column -> column.fill() == Column.Fill.IDENTITY
                        && !column.identity().updatable());
        int moved = 0;
        if (!taken && fixed && hasOwnColumns) {
            throw new SyncException(
                    Failure.DATA,
                    "its key is an identity that no UPDATE may set, and a new row would lose the target's own columns",
                    null);
        } else if (taken || fixed) {
            // A key is taken where the copy saw a later moment.
            apply(session, List.of(change.as(RowChange.Action.VACATE)), false);
        } else {
            try (PreparedStatement update = session.prepare("UPDATE " + dialect.only(load.table()) + " SET "
                    + writer.setting(load, binding, set) + " WHERE " + meets)) {
                binding.bind(update, 0, after, 0, load.positions(set));
                binding.bind(update, set.size(), before, 0, matched);
                moved = update.executeUpdate();
            }
        }
        if (moved == 0 || !set.containsAll(load.others())) {
            send(session, load, Change.UPSERT, List.of(after), 1);
        }
    }

    /** Takes from the stored rows the unique values by which they may block each other. The changes must follow. */
    void park(Session session, List<RowChange> changes) throws SQLException {
        if (isKeyed() && !rows.uniqueColumns().isEmpty()) {
            values(changes.stream().filter(change -> !change.action().removes()).toList())
                    .forEach(rows::reserve);
            for (Batch batch : keys(changes.stream().map(RowChange::from).toList())) {
                rows.park(session, batch);
            }
        }
    }

    /** The same for references that form a circle. */
    void unlink(Session session, List<RowChange> changes) throws SQLException {
        for (List<RowChange> run :
                isKeyed() && rows.isCyclic() ? RowChange.runs(changes) : List.<List<RowChange>>of()) {
            if (run.get(0).action().removes() || run.get(0).action() == RowChange.Action.MOVE) {
                for (Batch batch : keys(run.stream().map(RowChange::from).toList())) {
                    rows.unlink(session, batch);
                }
            } else {
                send(
                        session,
                        load.without(Load.Trait.DISTINCT),
                        Change.UPSERT,
                        values(run).stream().map(rows::unlinked).toList(),
                        0);
            }
        }
    }

    SyncException naming(RowChange change, SyncException refusal) {
        return refusal.at(flow.target() + ", the row "
                + (isKeyed()
                        ? "with " + String.join(", ", keyNames()) + " = " + change.row()
                        : "(" + change.row() + ")"));
    }
}
