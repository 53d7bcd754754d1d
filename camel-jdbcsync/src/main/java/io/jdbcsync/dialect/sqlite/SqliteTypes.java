package io.jdbcsync.dialect.sqlite;

import io.jdbcsync.data.Cast;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.ColumnMapping;
import io.jdbcsync.dialect.Declared;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Opaque;
import io.jdbcsync.dialect.Types;

/** SQLite's declared types. Times are ISO text, and so is a decimal that a double would round. */
class SqliteTypes extends Types {
    SqliteTypes(Dialect dialect) {
        super(dialect);
    }

    @Override
    public Type of(String typeName, int jdbcType, long size, int scale) {
        return of(typeName);
    }

    @Override
    protected Type meaning(Declared type) {
        String name = type.name();
        if (name.contains("int")) {
            return Type.integer(64);
        } else if (name.matches(".*(char|clob|text).*") && !name.startsWith("decimal")) {
            return Type.text(0);
        } else if (name.matches(".*(real|floa|doub).*")) {
            return Type.of(Kind.DOUBLE);
        }
        // What is text sorts as text, whatever it stands for.
        return switch (type.firstWord()) {
            case "decimal", "numeric" -> Type.decimal(type.size(), type.scale()).with(Type.Trait.UNORDERED);
            case "blob" -> Type.binary(0);
            case "boolean" -> Type.of(Kind.BOOLEAN);
            case "date" -> Type.of(Kind.DATE).with(Type.Trait.UNORDERED);
            case "datetime", "timestamp" -> type.temporal(Kind.TIMESTAMP, 6).with(Type.Trait.UNORDERED);
            default -> Type.of(Kind.OTHER);
        };
    }

    @Override
    protected String declare(Type type, boolean key) {
        return switch (type.kind()) {
            case BOOLEAN, DATE -> super.declare(type, key);
            case INTEGER -> "INTEGER";
            // The word TEXT keeps SQLite from making a double of it.
            case DECIMAL ->
                "DECIMAL TEXT"
                        + (type.size() > 0 && type.scale() >= 0 ? "(" + type.size() + "," + type.scale() + ")" : "");
            case FLOAT, DOUBLE -> "REAL";
            case BINARY -> "BLOB";
            case TIMESTAMP, INSTANT, ZONED -> "TIMESTAMP(" + type.scale() + ")";
            default -> "TEXT";
        };
    }

    @Override
    public ColumnMapping mapping(Type type) {
        Cast cast = new Cast(type, null);
        ColumnMapping standard = type.kind().isNumber() || type.kind() == Kind.BINARY
                ? super.mapping(type)
                : super.mapping(type).spelling(dialect::text);
        ColumnMapping.Getter checked = (row, at) -> {
            Object value = row.getObject(at);
            return value == null ? null : cast.apply(value);
        };
        return switch (type.kind()) {
            // Each value has a type of its own, which its text would not keep.
            case OTHER ->
                standard.binding(Opaque.BINDER).getting((row, at) -> {
                    Object value = row.getObject(at);
                    return value == null || value instanceof String
                            ? value
                            : new Opaque(value, () -> cast.apply(value).toString());
                });
            // Without the word TEXT, SQLite makes a double of it.
            case DECIMAL ->
                (type.declaration().contains("TEXT") ? standard : standard.refusingDigits(15))
                        .asText()
                        .getting(checked);
            case DATE, TIMESTAMP -> standard.asText().getting(checked);
            case DOUBLE ->
                standard.getting(checked)
                        .refusing(value -> value instanceof Double number && number.isNaN(), "would be stored as NULL");
            default -> standard.getting(checked);
        };
    }
}
