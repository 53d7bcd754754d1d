package io.jdbcsync.dialect.mysql;

import static java.util.stream.Collectors.joining;

import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Locks;
import io.jdbcsync.dialect.Session;
import java.sql.SQLException;
import java.util.List;

/** The server does not tell an ordinary user who holds which lock, so the likely sessions are named. */
final class MySqlLocks implements Locks {
    private static final int NO_RIGHT = 1227;

    @Override
    public boolean isTimeout(SQLException e) {
        return e.getErrorCode() == 1205;
    }

    @Override
    public String holders(Session session, List<TableName> tables) throws SQLException {
        String who = "SELECT CONCAT('connection ', ID, ' (user ', USER, ')') FROM information_schema.PROCESSLIST ";
        try {
            List<String> open = session.texts(who
                    + "JOIN information_schema.INNODB_TRX ON trx_mysql_thread_id = ID ORDER BY trx_started LIMIT 5");
            if (!open.isEmpty()) {
                return "the oldest open transactions are those of " + String.join(", ", open);
            }
        } catch (SQLException e) {
            if (e.getErrorCode() != NO_RIGHT) {
                throw e;
            }
        }
        List<String> seen =
                session.texts(who + "WHERE ID <> CONNECTION_ID() AND DB = DATABASE() ORDER BY TIME DESC LIMIT 5");
        return "it may be held by " + seen.stream().map(one -> one + ", ").collect(joining())
                + (seen.isEmpty() ? "" : "or ") + "a connection that only a user with the right PROCESS can see";
    }
}
