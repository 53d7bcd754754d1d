package io.jdbcsync.dialect;

import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Values;
import java.math.BigDecimal;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * All that one database does with one type: how it is declared, read, written, spelt in SQL, and guarded.
 *
 * @param type with the declaration that DDL uses
 * @param literal makes SQL of a value's text form; text that is not of the type cannot get out of its quotes
 */
public record ColumnMapping(Type type, Read read, Write write, UnaryOperator<String> literal, Guards guards) {
    /** Reads a value in its Java form; NULL is told by the result set. */
    public interface Getter {
        @Nullable
        Object get(ResultSet row, int position) throws SQLException;
    }

    /** Binds a value that is not NULL. */
    public interface Binder<T> {
        void bind(PreparedStatement statement, int position, T value) throws SQLException;
    }

    /** @param select the expression that reads the column, with %s for its name */
    public record Read(String select, Getter getter) {}

    /**
     * @param placeholder the expression that writes it, with ? for the value
     * @param loading the same for a bulk loader's text
     * @param respelling the expression that shows a text, for its ?, as the column would; empty if that is the text itself
     */
    public record Write(String placeholder, Binder<Object> binder, int nullType, String loading, String respelling) {}

    /**
     * What refuses the values that the column would alter without a word.
     *
     * @param twins the same for values from a column of this declaration on another server
     */
    public record Guards(
            @Nullable Consumer<Object> values, @Nullable Consumer<Object> twins) {}

    /** As the type's text form, in both directions. */
    static ColumnMapping of(Type type, UnaryOperator<String> literal) {
        return new ColumnMapping(
                type,
                new Read("%s", text(type)),
                new Write("?", asText(type), java.sql.Types.VARCHAR, "?", ""),
                literal,
                new Guards(null, null));
    }

    private static Getter text(Type type) {
        return (row, position) -> {
            String text = row.getString(position);
            return text == null ? null : Values.parse(type, text);
        };
    }

    private static Binder<Object> asText(Type type) {
        return (statement, position, value) -> statement.setString(position, Values.format(type.kind(), value));
    }

    public ColumnMapping asText() {
        return getting(text(type)).binding(java.sql.Types.VARCHAR, asText(type));
    }

    /** Through the driver's calls for one Java class. */
    public <T> ColumnMapping through(JDBCType sqlType, Getter getter, Class<T> javaType, Binder<T> binder) {
        return getting(getter).binding(sqlType.getVendorTypeNumber(), (statement, position, value) -> {
            if (!javaType.isInstance(value)) {
                throw new SQLDataException("the target has no such value as " + value, "22000");
            }
            binder.bind(statement, position, javaType.cast(value));
        });
    }

    /** Through {@code getObject} and {@code setObject}. */
    ColumnMapping through(JDBCType sqlType, Class<?> javaType) {
        return through(
                sqlType, (row, position) -> row.getObject(position, javaType), javaType, PreparedStatement::setObject);
    }

    private ColumnMapping with(Write other) {
        return new ColumnMapping(type, read, other, literal, guards);
    }

    public ColumnMapping selecting(String expression) {
        return new ColumnMapping(type, new Read(expression, read.getter), write, literal, guards);
    }

    public ColumnMapping getting(Getter getter) {
        return new ColumnMapping(type, new Read(read.select, getter), write, literal, guards);
    }

    public ColumnMapping placing(String expression) {
        return with(new Write(expression, write.binder, write.nullType, write.loading, write.respelling));
    }

    public ColumnMapping binding(Binder<Object> binder) {
        return binding(write.nullType, binder);
    }

    public ColumnMapping binding(int sqlType, Binder<Object> binder) {
        return with(new Write(write.placeholder, binder, sqlType, write.loading, write.respelling));
    }

    public ColumnMapping loading(String expression) {
        return with(new Write(write.placeholder, write.binder, write.nullType, expression, write.respelling));
    }

    public ColumnMapping respelling(String expression) {
        return with(new Write(write.placeholder, write.binder, write.nullType, write.loading, expression));
    }

    public ColumnMapping spelling(UnaryOperator<String> other) {
        return new ColumnMapping(type, read, write, other, guards);
    }

    /** Spelt as it is written, with a literal in the value's place. */
    public ColumnMapping spellingAsPlaced(UnaryOperator<String> value) {
        return spelling(text -> write.placeholder.replace("?", value.apply(text)));
    }

    /** With one more guard, if there is one. */
    public ColumnMapping guarding(@Nullable Consumer<Object> guard) {
        Consumer<Object> both =
                guard == null ? guards.values : guards.values == null ? guard : guards.values.andThen(guard);
        return new ColumnMapping(type, read, write, literal, new Guards(both, guards.twins));
    }

    /** For a type whose declaration does not tell all that it can hold. */
    public ColumnMapping guardingTwins() {
        return new ColumnMapping(type, read, write, literal, new Guards(guards.values, guards.values));
    }

    public ColumnMapping refusing(Predicate<Object> altered, String why) {
        return guarding(value -> {
            if (altered.test(value)) {
                throw new SyncException(
                        Failure.DATA, "the value '" + Values.shown(Kind.TEXT, value) + "' " + why, null);
            }
        });
    }

    /** For a decimal that floats, and rounds beyond so many digits. */
    public ColumnMapping refusingDigits(long most) {
        return refusing(
                value -> value instanceof BigDecimal number
                        && number.stripTrailingZeros().precision() > most,
                "has more than the " + most + " digits that its column keeps");
    }
}
