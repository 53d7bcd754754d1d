package io.jdbcsync.history;

/** A broken promise. Shrinking keeps to histories that break the same rule. */
final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1;

    final String rule;

    Violation(String rule, Object detail) {
        super(rule + ": " + detail);
        this.rule = rule;
    }

    static void require(boolean holds, String rule, Object detail) {
        if (!holds) {
            throw new Violation(rule, detail);
        }
    }
}
