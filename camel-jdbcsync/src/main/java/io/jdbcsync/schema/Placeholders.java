package io.jdbcsync.schema;

import io.jdbcsync.data.Index;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Dialect;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills {@code ${table_name}} and its kin from the source table. */
public final class Placeholders {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(\\w+)(?::([^}]*))?}");

    private Placeholders() {}

    public static String fill(String template, Table source) {
        return fill(template, source, UnaryOperator.identity());
    }

    static String fill(String template, Table source, UnaryOperator<String> escape) {
        if (!template.contains("${")) {
            return template;
        }
        TableName name = source.name();
        boolean flat = name.database().isEmpty();
        String schema = (flat ? "" : name.database() + ".") + name.schema();
        UnaryOperator<List<String>> quoted =
                names -> names.stream().map(Names::quote).toList();
        Map<String, String> values = Map.of(
                "database_name", flat ? name.schema() : name.database(),
                "schema_name", name.schema(),
                "table_name", name.name(),
                "schema_full_name", schema,
                "table_full_name", (schema.isEmpty() ? "" : schema + ".") + name.name(),
                "primary_key", String.join(",", quoted.apply(source.primaryKey())),
                "unique_key",
                        String.join(
                                ",",
                                quoted.apply(source.keys().stream()
                                        .filter(key -> key.role() == Index.Role.UNIQUE)
                                        .findFirst()
                                        .map(Index::columns)
                                        .orElse(List.of()))),
                "field_names", String.join(",", quoted.apply(source.columnNames())));
        return PLACEHOLDER.matcher(template).replaceAll(found -> {
            String value = values.get(found.group(1));
            if (value == null) {
                throw SyncException.mistake(
                        "there is no placeholder " + found.group() + Names.suggestion(found.group(1), values.keySet()));
            }
            boolean absent = value.isEmpty() || (flat && found.group(1).equals("schema_name"));
            return Matcher.quoteReplacement(absent && found.group(2) != null ? found.group(2) : escape.apply(value));
        });
    }

    /** In a statement, a name that is more than one plain word is quoted, so that it stays a name. */
    public static String fillSql(String sql, Table source, Dialect dialect) {
        return fill(
                sql,
                source,
                name -> name.matches("[\\p{L}_][\\p{L}\\p{N}_]*(\\.[\\p{L}_][\\p{L}\\p{N}_]*)*")
                        ? name
                        : dialect.quote(name.startsWith("\"") ? Names.list(name) : List.of(name)));
    }
}
