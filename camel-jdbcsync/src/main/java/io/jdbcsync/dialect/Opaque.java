package io.jdbcsync.dialect;

import java.util.function.Supplier;

/** A value that passes between two databases of one kind as the driver's own object, and to any other as text. */
public record Opaque(Object value, Supplier<String> text) {
    public static final ColumnMapping.Binder<Object> BINDER =
            (to, at, value) -> to.setObject(at, value instanceof Opaque opaque ? opaque.value : value);

    @Override
    public String toString() {
        return text.get();
    }
}
