package io.jdbcsync.follow;

import io.jdbcsync.data.Batch;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.ObjectVector;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Values;
import io.jdbcsync.data.Vector;
import io.jdbcsync.dialect.Binding;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.dialect.Session;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a table without a key by all their values. Rows come one at a time, in the target's types. */
final class Multiset {
    private final Dialect dialect;
    private final Load load;
    private final Binding binding;
    private final boolean hasOwnColumns;
    private final List<Optional<String>> comparisons;

    /**
     * @param positions the column for each of the condition's parameters
     * @param unseen the columns that the database cannot compare
     */
    private record Match(String condition, int[] positions, List<String> unseen) {}

    Multiset(Dialect dialect, Load load, boolean hasOwnColumns) {
        this.dialect = dialect;
        this.load = load.with(Load.Trait.FEW);
        this.hasOwnColumns = hasOwnColumns;
        binding = new Binding(dialect, load.columns());
        comparisons = IntStream.range(0, load.columns().size())
                .mapToObj(i -> Optional.ofNullable(
                        dialect.writer().equalTo(load.columns().get(i).type(), binding.placeholder(i))))
                .toList();
    }

    private Match match(Batch row) {
        StringJoiner condition = new StringJoiner(" AND ").setEmptyValue("1 = 1");
        IntStream.Builder positions = IntStream.builder();
        List<String> unseen = new ArrayList<>();
        for (int i = 0; i < comparisons.size(); i++) {
            Column column = load.columns().get(i);
            String name = dialect.quote(column.name());
            String comparison = comparisons.get(i).orElse(null);
            if (row.column(i).isNull(0)
                    || (dialect.types().storesEmptyAsNull()
                            && !column.type().is(Type.Trait.UNORDERED)
                            && "".equals(row.column(i).text(0)))) {
                condition.add(dialect.isNull(name));
            } else if (comparison == null) {
                condition.add(name + " IS NOT NULL");
                unseen.add(column.name());
            } else {
                condition.add(comparison.replace("%s", name));
                for (long left = comparison
                                .replaceAll("\"[^\"]*\"", "")
                                .chars()
                                .filter(letter -> letter == '?')
                                .count();
                        left > 0;
                        left--) {
                    positions.add(i);
                }
            }
        }
        return new Match(condition.toString(), positions.build().toArray(), unseen);
    }

    /** Whether the condition meets only equal rows. What the database cannot compare is read and compared here. */
    private boolean isExact(Session session, Batch row, Match match) throws SQLException {
        if (match.unseen().isEmpty()) {
            return true;
        }
        List<Column> columns = load.table().columns(match.unseen());
        Batch wanted = row.pick(load.positions(match.unseen()));
        try (PreparedStatement query =
                session.prepare("SELECT " + dialect.reader().select(columns) + " FROM " + dialect.only(load.table())
                        + " WHERE " + match.condition())) {
            binding.bind(query, 0, row, 0, match.positions());
            ResultSet found = query.executeQuery();
            while (found.next()) {
                for (int i = 0; i < columns.size(); i++) {
                    Type type = columns.get(i).type();
                    Object value = dialect.types().mapping(type).read().getter().get(found, i + 1);
                    if (value == null
                            || !Values.format(type.kind(), value)
                                    .equals(wanted.column(i).text(0))) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    /** Deletes so many rows that equal this one. False if there are fewer. */
    boolean remove(Session session, Batch row, long copies) throws SQLException {
        Match match = match(row);
        boolean exact = isExact(session, row, match);
        String some = exact ? dialect.deleteSome(load.table(), match.condition(), copies) : null;
        long deleted;
        try (PreparedStatement delete = session.prepare(
                some != null ? some : "DELETE FROM " + dialect.only(load.table()) + " WHERE " + match.condition())) {
            binding.bind(delete, 0, row, 0, match.positions());
            deleted = delete.executeUpdate();
        }
        if (deleted > copies) {
            // All had to go, and the others come back.
            refuse(!exact || hasOwnColumns, match);
            insert(session, row, deleted - copies);
        }
        return deleted >= copies;
    }

    /** Updates one row that equals the first. False if there is none. */
    boolean replace(Session session, Batch before, Batch after) throws SQLException {
        if (!hasOwnColumns) {
            boolean found = remove(session, before, 1);
            insert(session, after, found ? 1 : 0);
            return found;
        }
        Match match = match(before);
        List<String> set = IntStream.range(0, comparisons.size())
                .filter(i -> !Objects.equals(
                        before.column(i).text(0), after.column(i).text(0)))
                .mapToObj(load.names()::get)
                .toList();
        if (set.isEmpty()) {
            return true;
        }
        String assignments = dialect.writer().setting(load, binding, set);
        String one = isExact(session, before, match)
                ? dialect.updateOne(load.table(), assignments, match.condition())
                : null;
        try (PreparedStatement update = session.prepare(
                one != null
                        ? one
                        : "UPDATE " + dialect.only(load.table()) + " SET " + assignments + " WHERE "
                                + match.condition())) {
            binding.bind(update, 0, after, 0, load.positions(set));
            binding.bind(update, set.size(), before, 0, match.positions());
            int found = update.executeUpdate();
            refuse(found > 1, match);
            return found > 0;
        }
    }

    /**
     * Makes a change whose row was not found. The log has a parent's delete before what that does to its children, so the target's own
     * rule may have been first. False if that does not explain it.
     *
     * @param after null for a delete
     */
    boolean applyAfterRules(Session session, List<ForeignKey> parents, Batch before, @Nullable Batch after, long copies)
            throws SQLException {
        Batch stored = afterRules(session, before, parents);
        if (after == null) {
            return stored == null || (!stored.equals(before) && remove(session, stored, copies));
        }
        Batch wanted = afterRules(session, after, parents);
        if (stored == null || wanted == null) {
            return stored == null && wanted == null;
        }
        // A parent whose key has changed is gone too, but its children's references are not NULL.
        boolean loosened = IntStream.range(0, comparisons.size())
                .filter(at -> stored.column(at).isNull(0) && !before.column(at).isNull(0))
                .allMatch(at -> wanted.column(at).isNull(0));
        return loosened && !stored.equals(before) && replace(session, stored, wanted);
    }

    /** The row as the target's delete rules have left it, if parents of it are gone; null where one has deleted it. */
    private @Nullable Batch afterRules(Session session, Batch row, List<ForeignKey> parents) throws SQLException {
        List<Vector> values = new ArrayList<>(row.columns());
        for (ForeignKey key : parents) {
            if (key.onDelete("CASCADE") && lacksParent(session, row, key)) {
                return null;
            } else if (key.onDelete("SET NULL") && lacksParent(session, row, key)) {
                for (int at : load.positions(key.columns())) {
                    values.set(at, ObjectVector.of(row.column(at).type(), 1, only -> null));
                }
            }
        }
        return values.equals(row.columns()) ? row : row.with(values);
    }

    private boolean lacksParent(Session session, Batch row, ForeignKey key) throws SQLException {
        if (!load.names().containsAll(key.columns())
                || Arrays.stream(load.positions(key.columns()))
                        .anyMatch(at -> row.column(at).isNull(0))) {
            return false;
        }
        int[] positions = load.positions(key.columns());
        String condition = IntStream.range(0, positions.length)
                .mapToObj(i -> dialect.quote(key.referenced().get(i)) + " = " + binding.placeholder(positions[i]))
                .collect(Collectors.joining(" AND "));
        try (PreparedStatement query =
                session.prepare("SELECT 1 FROM " + dialect.quote(key.parent()) + " WHERE " + condition)) {
            binding.bind(query, 0, row, 0, positions);
            return !query.executeQuery().next();
        }
    }

    private void insert(Session session, Batch row, long copies) throws SQLException {
        for (long left = copies; left > 0; left -= TableEditor.MANY) {
            dialect.writer()
                    .write(session, load, Feed.of(List.of(row.take(new int[(int) Math.min(left, TableEditor.MANY)]))));
        }
    }

    private void refuse(boolean ambiguous, Match match) {
        if (ambiguous) {
            throw new SyncException(load.table().name()
                    + " has no key, and this database cannot tell the row that the source has changed from others "
                    + (match.unseen().isEmpty()
                            ? "that differ only in the target's own columns"
                            : "that may differ in " + String.join(", ", match.unseen()))
                    + "; give the source's table a key, and --restart");
        }
    }
}
