package io.jdbcsync.history;

import io.jdbcsync.lab.Db;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A history's databases, as plain JDBC sees them. */
final class World {
    private final Map<String, Db> dbs;
    private final Lab lab;

    World(Map<String, Db> dbs, Lab lab) {
        this.lab = lab;
        this.dbs = dbs;
    }

    Db db(String name) {
        return dbs.get(name);
    }

    private Statement statement(String db) throws SQLException {
        return lab.connection(db(db)).createStatement();
    }

    /** Answers the statements that the server took. */
    List<String> run(Step.Sql sql) {
        List<String> taken = new ArrayList<>();
        try (Statement statement = statement(sql.db())) {
            for (String each : sql.statements().split("; ")) {
                String text = db(sql.db()).isPostgres() ? each : forMySql(each);
                statement.execute(text);
                taken.add(text);
            }
        } catch (SQLException refused) {
            // People also try what cannot be done, such as emptying a table that is not there.
        }
        return taken;
    }

    private static String forMySql(String sql) {
        return sql.replace("\\", "\\\\")
                .replace("bigserial", "bigint AUTO_INCREMENT")
                .replace("ALTER label TYPE", "MODIFY label");
    }

    /** All tables but the ledger's. */
    Map<Place, Content> look() throws SQLException {
        Map<Place, Content> all = new HashMap<>();
        for (String db : dbs.keySet()) {
            String here = " WHERE table_schema = '" + schema(db) + "' AND table_name NOT LIKE '%jdbcsync%'";
            try (Statement statement = statement(db)) {
                List<String> rules = column(
                        statement,
                        "SELECT CONCAT(table_name, ' ', constraint_type, ' ', constraint_name)"
                                + " FROM information_schema.table_constraints" + here);
                for (String table : column(statement, "SELECT table_name FROM information_schema.tables" + here)) {
                    all.put(new Place(db, table), read(statement, table, rules));
                }
            }
        }
        return all;
    }

    String schema(String db) {
        return db(db).isPostgres() ? "public" : db(db).name();
    }

    private static Content read(Statement statement, String table, List<String> rules) throws SQLException {
        try (ResultSet found = statement.executeQuery("SELECT * FROM " + table)) {
            List<String> columns = new ArrayList<>();
            for (int i = 1; i <= found.getMetaData().getColumnCount(); i++) {
                columns.add(found.getMetaData().getColumnLabel(i));
            }
            List<Map<String, String>> rows = new ArrayList<>();
            while (found.next()) {
                Map<String, String> row = new TreeMap<>();
                for (String column : columns) {
                    row.put(column, found.getString(column));
                    row.remove(column, null);
                }
                rows.add(row);
            }
            return new Content(
                    columns,
                    rows,
                    rules.stream().anyMatch(rule -> rule.startsWith(table + " PRIMARY KEY")),
                    rules.contains(table + " CHECK guard_" + table));
        }
    }

    private static List<String> column(Statement statement, String query) throws SQLException {
        List<String> values = new ArrayList<>();
        try (ResultSet found = statement.executeQuery(query)) {
            while (found.next()) {
                values.add(found.getString(1));
            }
        }
        return values;
    }

    /** The last id that the table's sequence has given. Only PostgreSQL's can lag behind the rows. */
    long sequence(Place place) throws SQLException {
        if (!db(place.db()).isPostgres()) {
            return Long.MAX_VALUE;
        }
        try (Statement statement = statement(place.db())) {
            List<String> name = column(statement, "SELECT pg_get_serial_sequence('" + place.table() + "', 'id')");
            return name.get(0) == null
                    ? Long.MAX_VALUE
                    : Long.parseLong(column(statement, "SELECT last_value - (NOT is_called)::int FROM " + name.get(0))
                            .get(0));
        }
    }
}
