package io.jdbcsync.dialect.postgresql;

import static java.util.stream.Collectors.joining;

import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Locks;
import io.jdbcsync.dialect.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Every user sees every lock, and whose session holds it. */
final class PostgresLocks implements Locks {
    @Override
    public boolean isTimeout(SQLException e) {
        return "55P03".equals(e.getSQLState());
    }

    @Override
    public String holders(Session session, List<TableName> tables) throws SQLException {
        List<Map.Entry<String, String>> all = session.query("""
          SELECT c.relname, COALESCE('process ' || l.pid || ' (' || concat_ws(', ', 'user ' || a.usename, NULLIF(a.application_name, '')) || ')',
            'a prepared transaction')
          FROM pg_locks l JOIN pg_class c ON c.oid = l.relation LEFT JOIN pg_stat_activity a ON a.pid = l.pid
          WHERE l.granted AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND c.relkind IN ('r', 'p') AND c.relnamespace <> 'pg_catalog'::regnamespace AND l.pid IS DISTINCT FROM pg_backend_pid()
          ORDER BY a.application_name = 'jdbcsync', a.xact_start, l.pid""", row -> Map.entry(row.getString(1), row.getString(2)));
        List<Map.Entry<String, String>> here = all.stream()
                .filter(lock -> tables.stream().anyMatch(table -> table.name().equals(lock.getKey())))
                .toList();
        return (here.isEmpty() ? all : here)
                .stream()
                        .map(lock -> lock.getKey() + " is held by " + lock.getValue())
                        .distinct()
                        .limit(5)
                        .collect(joining(", "));
    }
}
