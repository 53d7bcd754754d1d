package io.jdbcsync.ledger;

import io.jdbcsync.data.TableName;

/** DDL that is owed to a table once it is loaded. It is stored before the load, so whoever finishes can do it. */
public record DeferredDdl(TableName table, Stage stage, String name, String statement) {

    /** In the order in which they are done, which is also the reverse order of their names. */
    public enum Stage {
        PRIMARY_KEY,
        INDEX,
        FOREIGN_KEY
    }
}
