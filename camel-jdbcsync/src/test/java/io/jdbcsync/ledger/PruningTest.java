package io.jdbcsync.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.camel.SourceBuilder;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import java.util.List;
import org.junit.jupiter.api.Test;

class PruningTest {
    private final Db source = Db.h2().numbered(3, true);
    private final Db target = Db.h2();

    private long copy(String runId) {
        SourceBuilder from = source.source("t");
        return Jobs.copy(runId == null ? from : from.option("runId", runId), target.sink());
    }

    @Test
    void aJobKeepsItsLastHundredRunsAndAllThatHaveAName() {
        copy("monday");
        copy(null);
        copy(null);
        target.run("UPDATE jdbcsync_run SET run_no = 101 WHERE run_no = 3");
        copy(null);
        assertThat(target.rows("SELECT run_no FROM jdbcsync_run ORDER BY 1")).containsExactly("1", "101", "102");
        assertThat(copy("monday")).isZero();
    }

    @Test
    void statusListsTheNewestRunsAndEveryUnfinishedOne() {
        copy(null);
        target.run(
                "INSERT INTO jdbcsync_run (job, run_no, run_uid, scope_id, state, job_label, started, seen, row_count, chunks, chunks_done)"
                        + " SELECT 'j' || X, 1, 'u' || X, 's' || X, CASEWHEN(X = 1, 'failed', 'done'), 'job ' || X, X, X, 0, 0, 0 FROM SYSTEM_RANGE(1, 1500)");
        List<RunEntry> runs = Jobs.with(context -> JdbcSync.status(context, target.sink()));
        assertThat(runs).hasSize(1001);
        assertThat(runs.subList(999, 1001)).extracting(RunEntry::label).containsExactly("job 502", "job 1");
    }
}
