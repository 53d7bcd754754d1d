package io.jdbcsync.read;

import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Table;
import org.jspecify.annotations.Nullable;

/** One table's part of a plan. */
public interface TablePlan {
    /** The part of a table that the user has asked for. */
    record Bounds(
            @Nullable String column,
            @Nullable String lower,
            @Nullable String upper) {
        public static final Bounds NONE = new Bounds(null, null, null);
    }

    /** Unique in the job, and the same from run to run. */
    String id();

    Table table();

    /** What people call it. */
    default String label() {
        return table().name().name().isEmpty() ? "the query" : table().name().name();
    }

    /** An estimate; 0 if there is none. */
    long rows();

    int chunks();

    Feed feed(int chunk);

    /** How it is cut, and why. */
    String explanation();

    /** What a person can run to see the chunk. */
    default String sql(int chunk) {
        return "";
    }

    default Bounds bounds() {
        return Bounds.NONE;
    }

    /** Whether it holds only rows that the last finished run did not. */
    default boolean isIncrement() {
        return false;
    }

    /** Whether the next run will read some of these rows again, although it is an increment. */
    default boolean rereads() {
        return false;
    }

    /** Whether no two chunks can hold the same primary key, whatever happens to the source. */
    default boolean isCutByPrimaryKey() {
        return false;
    }
}
