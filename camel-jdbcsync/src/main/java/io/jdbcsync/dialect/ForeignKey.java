package io.jdbcsync.dialect;

import io.jdbcsync.data.TableName;
import java.util.List;

/**
 * A reference from one table to another.
 *
 * @param definition what follows {@code ADD CONSTRAINT name} to create it again
 * @param cascades whether deleting a parent changes its children
 */
public record ForeignKey(
        String name,
        TableName child,
        List<String> columns,
        TableName parent,
        List<String> referenced,
        String definition,
        boolean cascades) {
    /** @param rule as SQL spells it, such as SET NULL */
    public boolean onDelete(String rule) {
        return definition.contains(" ON DELETE " + rule);
    }
}
