package io.jdbcsync.history;

/** A table in one of a history's databases: SOURCE, A or B. */
record Place(String db, String table) {
    static final String SOURCE = "SOURCE";

    @Override
    public String toString() {
        return db + "." + table;
    }
}
