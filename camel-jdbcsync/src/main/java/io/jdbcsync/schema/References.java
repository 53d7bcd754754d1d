package io.jdbcsync.schema;

import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Catalog;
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
import java.util.stream.Stream;

/** The foreign keys around a job's targets in one database. A partition's keys count as its table's. */
public final class References {
    // Each key stands under both of its tables.
    private final Map<TableName, Set<ForeignKey>> byTable = new HashMap<>();
    private final Map<TableName, Integer> depths = new ConcurrentHashMap<>();
    private final Map<TableName, List<TableName>> parents = new HashMap<>();
    private final Map<TableName, TableName> wholes = new HashMap<>();
    private final Set<TableName> targets;

    /** How far to look for tables that refer to the targets. */
    public enum Reach {
        OWN_SCHEMAS,
        EVERYWHERE
    }

    public References(Session session, Dialect dialect, Set<TableName> targets, Reach reach) throws SQLException {
        this.targets = targets;
        Catalog catalog = dialect.catalog();
        Set<ForeignKey> keys = new LinkedHashSet<>();
        for (TableName place :
                targets.stream().map(table -> table.sibling("")).distinct().toList()) {
            keys.addAll(catalog.foreignKeys(session, place));
            keys.addAll(reach == Reach.EVERYWHERE ? catalog.foreignKeysTo(session, place) : List.of());
        }
        for (TableName place : keys.stream()
                .flatMap(key -> Stream.of(key.child(), key.parent()))
                .filter(table -> !targets.contains(table))
                .map(table -> table.sibling(""))
                .distinct()
                .toList()) {
            for (Catalog.Entry entry : catalog.tables(session, place)) {
                if (entry.whole() != null) {
                    wholes.put(entry.name(), entry.whole());
                }
            }
        }
        for (ForeignKey key : keys) {
            Stream.of(key.child(), key.parent())
                    .forEach(table -> byTable.computeIfAbsent(target(table), first -> new LinkedHashSet<>())
                            .add(key));
            if (isInside(key)) {
                parents.computeIfAbsent(target(key.child()), child -> new ArrayList<>())
                        .add(target(key.parent()));
            }
        }
    }

    private TableName target(TableName table) {
        TableName whole = wholes.get(table);
        return whole == null || targets.contains(table) ? table : target(whole);
    }

    private boolean isInside(ForeignKey key) {
        return targets.contains(target(key.child())) && targets.contains(target(key.parent()));
    }

    /** Whether no order of tables can satisfy it: its parent is, or descends from, its child. */
    public boolean isCyclic(ForeignKey key) {
        Set<TableName> seen = new HashSet<>();
        Deque<TableName> rest = new ArrayDeque<>(List.of(target(key.parent())));
        while (!rest.isEmpty()) {
            TableName table = rest.pop();
            if (seen.add(table)) {
                rest.addAll(parents.getOrDefault(table, List.of()));
            }
        }
        return seen.contains(target(key.child()));
    }

    /** The keys between targets that hold the table at either end. */
    public List<ForeignKey> around(TableName table) {
        return byTable.getOrDefault(table, Set.of()).stream()
                .filter(this::isInside)
                .toList();
    }

    /** The keys by which any table refers to it. */
    public List<ForeignKey> to(TableName table) {
        return byTable.getOrDefault(table, Set.of()).stream()
                .filter(key -> target(key.parent()).equals(table))
                .toList();
    }

    /** The keys by which tables outside the job refer to it. */
    public List<ForeignKey> fromOutside(TableName table) {
        return to(table).stream().filter(key -> !isInside(key)).toList();
    }

    /** 0 for a table that waits for no other, else one more than its deepest parent. */
    public int depth(TableName table) {
        Integer known = depths.get(table);
        if (known == null) {
            known = around(table).stream()
                    .filter(key -> target(key.child()).equals(table) && !isCyclic(key))
                    .mapToInt(key -> depth(target(key.parent())) + 1)
                    .max()
                    .orElse(0);
            depths.put(table, known);
        }
        return known;
    }
}
