package io.jdbcsync.ledger;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * That a job has written, or is about to write, one source's rows to a table.
 *
 * @param entry the table's state in that job; null after a repair, which is no run
 * @param earlier whether rows of a run before the entry's are there
 * @param written the sources of which the entry's own run has stored rows
 */
public record Fill(
        String job,
        String source,
        Provenance from,
        @Nullable TargetEntry entry,
        boolean earlier,
        Set<String> written) {
    /** Whether the entry's own run has put such rows into the table itself. */
    public boolean isCurrent() {
        return entry != null
                && !entry.isStaging()
                && (source.equals(Provenance.FILES) ? !written.isEmpty() : written.contains(source));
    }

    public boolean hasRows() {
        return earlier || isCurrent();
    }

    public boolean isUnfinished() {
        return isCurrent() && requireNonNull(entry).state() == TargetEntry.State.PREPARED;
    }
}
