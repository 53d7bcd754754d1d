package io.jdbcsync.read;

import io.jdbcsync.connection.Database;
import io.jdbcsync.data.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a job's rows come from. */
public interface Source {
    /** All that decides which rows it gives, and nothing else. */
    List<@Nullable Object> identity();

    /** A few words for people. */
    String label();

    /** @param marks how far each table's cursor has been copied */
    Reading plan(Map<String, String> marks);

    Reading resume(String plan);

    /** The marks that a plan's run leaves for the next. */
    default Map<String, String> marks(String plan, boolean finished) {
        return Map.of();
    }

    /** Whether a chunk that one run has copied stays copied for all later runs. */
    default boolean isCumulative() {
        return false;
    }

    /** Whether it reads this very table. */
    default boolean reads(TablePlan tablePlan, Database database, TableName table) {
        return false;
    }

    /** Why other machines could not read it as this one does; null if they could. */
    default @Nullable String clusterObstacle() {
        return null;
    }

    /** A plan that is open for reading. */
    interface Reading extends AutoCloseable {
        /** What {@link #resume} takes. */
        String plan();

        List<TablePlan> tablePlans();

        /** Reads a row of each table, as proof before a target is emptied. */
        void probe();

        @Override
        void close();

        /** For a source that holds nothing open, and has read from each table in planning. */
        static Reading of(String plan, List<TablePlan> tablePlans) {
            return new Reading() {
                @Override
                public String plan() {
                    return plan;
                }

                @Override
                public List<TablePlan> tablePlans() {
                    return tablePlans;
                }

                @Override
                public void probe() {}

                @Override
                public void close() {}
            };
        }
    }
}
