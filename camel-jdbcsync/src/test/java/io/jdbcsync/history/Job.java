package io.jdbcsync.history;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/**
 * A job as a bag of choices, so that shrinking can take any one away. Those that begin with "source." or "sink." are the
 * product's options as they stand.
 */
record Job(Map<String, String> choices) {
    static final String MODE = "sink.dataSaveMode";
    /** The rows of the table "other" have ids above this, so a row's id tells where it came from. */
    static final int OTHER = 100;

    static final Map<String, IntPredicate> FILTERS = Map.of(
            "", id -> true, "id <= 12", id -> id <= 12, "id > 12", id -> id > 12, "MOD(id, 2) = 0", id -> id % 2 == 0);
    private static final List<String> NAMED = List.of("id", "code", "owner_id", "label", "ver");

    /** Empty text takes the choice away. */
    Job with(String name, String value) {
        Map<String, String> changed = new TreeMap<>(choices);
        changed.put(name, value);
        changed.remove(name, "");
        return new Job(Collections.unmodifiableMap(changed));
    }

    String get(String name) {
        return choices.getOrDefault(name, "");
    }

    boolean has(String name) {
        return choices.containsKey(name);
    }

    boolean is(String name, String value) {
        return get(name).equals(value);
    }

    List<String> tables() {
        return List.of(choices.getOrDefault("tables", "item").split(","));
    }

    List<String> targets() {
        return List.of(choices.getOrDefault("to", "A").split(","));
    }

    static String targetOf(String table) {
        return table.equals("other") ? "item" : table;
    }

    /** Each table that the job may write to, with its source table. */
    Map<Place, String> places() {
        Map<Place, String> places = new HashMap<>();
        targets().forEach(db -> tables().forEach(table -> places.put(new Place(db, targetOf(table)), table)));
        return places;
    }

    boolean isQuery() {
        return is("spelling", "query") && tables().size() == 1;
    }

    boolean deletes() {
        return get(MODE).matches("DROP_DATA|REPLACE_DATA|CUSTOM_PROCESSING") || has("sink.schemaSaveMode");
    }

    boolean passes(int id) {
        return FILTERS.get(get("where")).test(id) && FILTERS.get(get("keep")).test(id);
    }

    List<String> columns(List<String> ofSource) {
        return has("shout") ? NAMED : has("narrow") ? List.of("id", "code", "owner_id", "ver") : ofSource;
    }

    /** What the job makes of a source row. */
    Map<String, String> transform(Map<String, String> row) {
        Map<String, String> out = new TreeMap<>(row);
        if (has("shout")) {
            out.computeIfPresent("label", (name, label) -> label + "!");
        }
        return out;
    }

    List<String> transforms() {
        List<String> all = new ArrayList<>();
        if (has("keep")) {
            all.add("SELECT * FROM t WHERE " + get("keep"));
        }
        if (has("shout")) {
            all.add("SELECT id, code, owner_id, label || '!' AS label, ver FROM t");
        }
        return all;
    }

    Map<String, String> sourceOptions(String schema) {
        Map<String, String> options = side("source.");
        String where = has("where") ? " WHERE " + get("where") : "";
        String columns = has("narrow") && !has("shout") ? String.join(",", columns(NAMED)) : "*";
        if (isQuery()) {
            options.put("query", "SELECT " + columns + " FROM " + tables().get(0) + where);
            return options;
        }
        String prefix = is("spelling", "qualified") ? schema + "." : "";
        String suffix = is("spelling", "pattern") ? "*" : "";
        options.put(
                "table",
                String.join(
                        ",",
                        tables().stream().map(table -> prefix + table + suffix).toList()));
        if (has("where")) {
            options.put("whereCondition", where.strip());
        }
        if (!columns.equals("*")) {
            options.put("columns", columns);
        }
        return options;
    }

    Map<String, String> sinkOptions() {
        Map<String, String> options = side("sink.");
        if (isQuery() || is("tables", "other")) {
            options.put("table", targetOf(tables().get(0)));
        }
        if (has("sink.rejectTable")) {
            options.put("maxRejects", "100");
        }
        if (is(MODE, "CUSTOM_PROCESSING")) {
            options.put("customSql", "DELETE FROM " + targetOf(tables().get(0)));
        }
        return options;
    }

    private Map<String, String> side(String prefix) {
        Map<String, String> options = new TreeMap<>();
        choices.forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                options.put(name.substring(prefix.length()), value);
            }
        });
        return options;
    }

    /** Jobs with the same identity may be one to the product. */
    String identity() {
        return has("source.jobName")
                ? get("source.jobName")
                : List.of(tables(), targets(), get("where"), transforms(), get("narrow"))
                        .toString();
    }

    /** Jobs with the same spelling must be one. */
    String spelling() {
        return has("source.jobName")
                ? identity()
                : identity() + get("spelling") + get("source.cursorColumn") + get("source.partitionColumn");
    }
}
