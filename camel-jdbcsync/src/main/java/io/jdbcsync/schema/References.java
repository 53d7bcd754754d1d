package io.jdbcsync.schema;

import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.ForeignKey;
import io.jdbcsync.dialect.Session;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The foreign keys among a run's targets in one database. */
public final class References {
    // Each key stands under both of its tables.
    private final Map<TableName, Set<ForeignKey>> byTable = new HashMap<>();
    private final Map<TableName, Integer> depths = new ConcurrentHashMap<>();
    private final Set<TableName> targets;
    private final Map<TableName, List<TableName>> parents = new HashMap<>();

    public References(Session session, Dialect dialect, Set<TableName> targets) throws SQLException {
        this.targets = targets;
        Set<ForeignKey> keys = new LinkedHashSet<>();
        for (TableName place :
                targets.stream().map(table -> table.sibling("")).distinct().toList()) {
            keys.addAll(dialect.catalog().foreignKeys(session, place));
        }
        for (ForeignKey key : keys) {
            byTable.computeIfAbsent(key.child(), table -> new LinkedHashSet<>()).add(key);
            byTable.computeIfAbsent(key.parent(), table -> new LinkedHashSet<>())
                    .add(key);
        }
        keys.stream()
                .filter(this::isInside)
                .forEach(key -> parents.computeIfAbsent(key.child(), child -> new ArrayList<>())
                        .add(key.parent()));
    }

    private boolean isInside(ForeignKey key) {
        return targets.contains(key.child()) && targets.contains(key.parent());
    }

    /** Whether no order of tables can satisfy it: its parent is, or descends from, its child. */
    public boolean isCyclic(ForeignKey key) {
        Set<TableName> seen = new HashSet<>();
        Deque<TableName> rest = new ArrayDeque<>(List.of(key.parent()));
        while (!rest.isEmpty()) {
            TableName table = rest.pop();
            if (seen.add(table)) {
                rest.addAll(parents.getOrDefault(table, List.of()));
            }
        }
        return seen.contains(key.child());
    }

    /** The keys between targets that hold the table at either end. */
    public List<ForeignKey> around(TableName table) {
        return byTable.getOrDefault(table, Set.of()).stream()
                .filter(this::isInside)
                .toList();
    }

    /** The keys by which tables outside the run refer to it. */
    public List<ForeignKey> fromOutside(TableName table) {
        return byTable.getOrDefault(table, Set.of()).stream()
                .filter(key -> key.parent().equals(table) && !isInside(key))
                .toList();
    }

    /** 0 for a table that waits for no other, else one more than its deepest parent. */
    public int depth(TableName table) {
        Integer known = depths.get(table);
        if (known == null) {
            known = around(table).stream()
                    .filter(key -> key.child().equals(table) && !isCyclic(key))
                    .mapToInt(key -> depth(key.parent()) + 1)
                    .max()
                    .orElse(0);
            depths.put(table, known);
        }
        return known;
    }
}
