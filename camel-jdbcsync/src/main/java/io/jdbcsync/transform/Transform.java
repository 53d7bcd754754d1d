package io.jdbcsync.transform;

import io.jdbcsync.data.Rows;
import io.jdbcsync.data.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One streaming step. */
public interface Transform {
    Rows apply(Rows rows);

    /** What it does, as part of a job's identity. Code in a lambda has no such text. */
    String describe();

    /** Which rows it passes: all, for empty text; those that meet this condition; or null, where only its code knows. */
    default @Nullable String condition() {
        return "";
    }

    static Rows applyAll(List<Transform> steps, Rows rows) {
        Rows result = rows;
        for (Transform step : steps) {
            result = step.apply(result);
        }
        return result;
    }

    /** The shape that the steps give to a table. No row is read. */
    static Table shape(List<Transform> steps, Table table) {
        return applyAll(steps, Rows.of(table, List.of())).table();
    }
}
