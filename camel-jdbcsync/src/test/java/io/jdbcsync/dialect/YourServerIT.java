package io.jdbcsync.dialect;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jdbcsync.lab.Db;
import java.util.Optional;

/** The suite on whatever server JDBCSYNC_TEST_URL names. */
class YourServerIT extends DialectSuite {
    @Override
    Db open() {
        assumeTrue(System.getenv("JDBCSYNC_TEST_URL") != null, "JDBCSYNC_TEST_URL is not set");
        return new Db(System.getenv("JDBCSYNC_TEST_URL"));
    }

    @Override
    Optional<Boolean> hasSnapshots() {
        return Optional.empty();
    }

    @Override
    Optional<Boolean> hasTwoPhaseCommit() {
        return Optional.empty();
    }
}
