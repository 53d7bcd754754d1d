package io.jdbcsync.cluster;

import java.util.List;

/** An engine that runs lanes on other machines. */
public interface Cluster {
    /** How many tasks it runs at once, unless the job says otherwise. */
    int slots();

    /** Returns once each lane has been worked through at least once. */
    void work(List<Lane> lanes);
}
