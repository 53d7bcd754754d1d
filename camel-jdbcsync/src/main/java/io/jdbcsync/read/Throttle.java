package io.jdbcsync.read;

import io.jdbcsync.connection.Cancellation;
import io.jdbcsync.data.Feed;

/** Holds all of a job's readers together to so many rows a second. */
public final class Throttle implements Feed.Watcher {
    private final double nanosPerRow;
    private long due = System.nanoTime();

    public Throttle(double rowsPerSecond) {
        nanosPerRow = 1e9 / rowsPerSecond;
    }

    @Override
    public void pulled(int rows) {
        long wait;
        synchronized (this) {
            // Time spent idle buys no burst of more than a tenth of a second.
            due = Math.max(due, System.nanoTime() - 100_000_000) + (long) (rows * nanosPerRow);
            wait = due - System.nanoTime();
        }
        if (wait > 0 && rows > 0) {
            Cancellation.current().sleep(wait);
        }
    }
}
