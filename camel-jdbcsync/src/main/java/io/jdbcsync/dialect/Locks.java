package io.jdbcsync.dialect;

import io.jdbcsync.data.TableName;
import java.sql.SQLException;
import java.util.List;

/** Tells who is in the way, once a wait for a lock has been given up. */
public interface Locks {
    boolean isTimeout(SQLException e);

    /** Words for the sessions that hold locks on these tables, or on any if none does. */
    String holders(Session session, List<TableName> tables) throws SQLException;
}
