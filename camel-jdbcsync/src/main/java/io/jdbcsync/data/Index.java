package io.jdbcsync.data;

import java.util.List;
import java.util.Set;

/** An index on plain columns. */
public record Index(String name, List<String> columns, Role role, Set<Trait> traits) {
    /** What keeps a unique index from being a plain key. */
    public enum Trait {
        /** Uniqueness is checked only at the commit, so no upsert can lean on it. */
        DEFERRED,
        /** It holds only the start of some value. */
        PREFIX
    }

    /** What the index enforces. */
    public enum Role {
        PRIMARY,
        UNIQUE,
        PLAIN
    }

    public static Index primary(List<String> columns) {
        return new Index("", columns, Role.PRIMARY, Set.of());
    }

    public boolean unique() {
        return role != Role.PLAIN;
    }

    public Index on(List<String> others) {
        return new Index(name, others, role, traits);
    }
}
