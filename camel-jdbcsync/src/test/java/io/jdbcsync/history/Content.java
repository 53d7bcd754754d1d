package io.jdbcsync.history;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A table at one moment. A row has no entry for a NULL.
 *
 * @param guarded whether it has the CHECK that refuses the row {@link #REFUSED}
 */
record Content(List<String> columns, List<Map<String, String>> rows, boolean keyed, boolean guarded) {
    static final Content ABSENT = new Content(List.of(), List.of(), false, false);
    static final int REFUSED = 14;

    Content {
        rows = rows.stream().sorted(Comparator.comparing(Object::toString)).toList();
    }

    static int id(Map<String, String> row) {
        return Integer.parseInt(row.getOrDefault("id", "0"));
    }

    Set<Integer> ids() {
        return rows.stream().map(Content::id).collect(Collectors.toCollection(TreeSet::new));
    }

    List<Map<String, String>> rows(int id) {
        return rows.stream().filter(row -> id(row) == id).toList();
    }

    Content only(List<String> wanted) {
        return new Content(
                wanted,
                rows.stream()
                        .map(row -> {
                            Map<String, String> part = new TreeMap<>(row);
                            part.keySet().retainAll(wanted);
                            return part;
                        })
                        .toList(),
                keyed,
                guarded);
    }

    /** The ids whose rows differ between the two. */
    Set<Integer> changes(Content other) {
        Set<Integer> ids = ids();
        ids.addAll(other.ids());
        ids.removeIf(id -> rows(id).equals(other.rows(id)));
        return ids;
    }
}
