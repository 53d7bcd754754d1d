package io.jdbcsync.dialect.h2;

import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Times;
import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.ColumnMapping;
import io.jdbcsync.dialect.Declared;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Opaque;
import io.jdbcsync.dialect.Types;
import java.sql.SQLDataException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Period;
import java.util.Objects;
import java.util.UUID;

/** H2's types. */
class H2Types extends Types {
    H2Types(Dialect dialect) {
        super(dialect);
    }

    @Override
    public Type of(String typeName, int jdbcType, long size, int scale) {
        if (typeName.matches("(?s)DECFLOAT|ENUM.*|INTERVAL.*|.*ARRAY.*|ROW.*|GEOMETRY.*|JAVA_OBJECT")) {
            return of(
                    typeName.startsWith("INTERVAL")
                            ? typeName.replaceFirst("^INTERVAL \\w+", "$0(18)")
                                    .replaceFirst("SECOND\\(18\\)", "SECOND(18,9)")
                                    .replaceFirst("TO SECOND$", "TO SECOND(9)")
                            : typeName);
        } else if (typeName.equals("TIME WITH TIME ZONE")) {
            return of("TIME(" + scale + ") WITH TIME ZONE");
        }
        return super.of(typeName, jdbcType, size >= 1_000_000_000 ? 0 : size, scale);
    }

    @Override
    protected Type meaning(Declared type) {
        if (type.name().endsWith("array") || type.firstWord().equals("row")) {
            return Type.of(Kind.OTHER);
        }
        return switch (type.firstWord()) {
            case "varchar_ignorecase" -> Type.text(type.size()).with(Type.Trait.CASE_BLIND);
            case "enum" -> Type.text(0).with(Type.Trait.UNORDERED);
            case "java_object" -> Type.binary(0).with(Type.Trait.UNORDERED);
            case "interval" -> Type.of(Kind.INTERVAL);
            case "float" -> Type.of(Kind.DOUBLE);
            default -> super.meaning(type);
        };
    }

    @Override
    protected String declare(Type type, boolean key) {
        return switch (type.kind()) {
            case DECIMAL -> decimal("NUMERIC", type, 100_000, 100_000, "DECFLOAT");
            case UUID -> "UUID";
            case BINARY -> type.size() == 0 ? "VARBINARY" : super.declare(type, key);
            default -> super.declare(type, false).replace("CLOB", "VARCHAR");
        };
    }

    @Override
    public ColumnMapping mapping(Type type) {
        String name = Declared.parse(type.declaration()).name();
        ColumnMapping standard = super.mapping(type);
        ColumnMapping text = standard.asText();
        if (name.endsWith("array") || name.startsWith("row")) {
            // They pass between H2 databases as objects, and show as their SQL text elsewhere.
            return text.getting((row, at) -> row.getString(at) == null
                            ? null
                            : new Opaque(
                                    row.unwrap(org.h2.jdbc.JdbcResultSet.class).getInternal(at),
                                    row.getString(at)::toString))
                    .binding(Opaque.BINDER);
        }
        return switch (type.kind()) {
            case DECIMAL -> name.equals("decfloat") ? text : standard;
            case JSON -> text.placing("? FORMAT JSON");
            case INTERVAL -> interval(text, name.matches(".*(year|month).*"));
            case ZONED -> standard.spelling(moment -> "TIMESTAMP WITH TIME ZONE " + dialect.text(moment));
            default -> standard;
        };
    }

    private static ColumnMapping interval(ColumnMapping text, boolean months) {
        return text.getting((row, at) -> Objects.toString(
                        months ? row.getObject(at, Period.class) : row.getObject(at, Duration.class), null))
                .binding((to, at, value) -> {
                    try {
                        to.setObject(at, months ? Period.parse(value.toString()) : Times.span(value.toString()));
                    } catch (DateTimeException e) {
                        throw new SQLDataException("this kind of interval cannot hold " + value, "22015", e);
                    }
                });
    }
}
