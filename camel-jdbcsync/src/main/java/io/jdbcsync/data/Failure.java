package io.jdbcsync.data;

/** What a failure means for the work that met it. */
public enum Failure {
    /** A lost connection, a restart or a deadlock: the same work may succeed later. */
    TRANSIENT,
    /** A key is taken. */
    DUPLICATE,
    /** The target refuses a value or a row. */
    DATA,
    /** The source can no longer show the run's snapshot. */
    SNAPSHOT_LOST,
    /** A mistake in the options that shows without connecting. */
    MISTAKE,
    OTHER;

    public boolean isRefusedRow() {
        return this == DUPLICATE || this == DATA;
    }
}
