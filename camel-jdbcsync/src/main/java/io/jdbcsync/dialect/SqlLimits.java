package io.jdbcsync.dialect;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How much SQL is parsed here. Parsers and printers recurse once for each level, and for each operator of a chain. */
public final class SqlLimits {
    private static final int LONGEST = 100_000;
    private static final int DEEPEST = 60;
    private static final int MOST_OPERATORS = 1000;
    private static final Pattern TOKEN = Pattern.compile(
            "'[^']*+'?|\"[^\"]*+\"?|`[^`]*+`?|--[^\\n]*+|/\\*.*?(?:\\*/|$)|[\\p{L}\\p{N}_$]++|\\|\\||::|\\S",
            Pattern.DOTALL);

    /** What stands between two brackets. */
    private static final class Level {
        private final boolean isCase;
        private int operators;
        private int inner;
        private int most;

        Level(boolean isCase) {
            this.isCase = isCase;
        }
    }

    private SqlLimits() {}

    /** The limit that the text passes, in words; null if it passes none. */
    public static @Nullable String passedBy(String sql) {
        if (sql.length() > LONGEST) {
            return "100,000 characters";
        }
        Deque<Level> outer = new ArrayDeque<>();
        Level level = new Level(false);
        for (Matcher token = TOKEN.matcher(sql); token.find(); ) {
            String word = token.group().toLowerCase(Locale.ROOT);
            switch (word) {
                case "(", "[", "case" -> {
                    outer.push(level);
                    level = new Level(word.equals("case"));
                }
                case ")", "]", "end" -> {
                    if (!outer.isEmpty() && level.isCase == word.equals("end")) {
                        int most = level.most;
                        level = outer.pop();
                        level.inner = Math.max(level.inner, most);
                        level.operators += word.equals("]") ? 1 : 0;
                    }
                }
                case ",", "when", "then", "else", "where" -> {
                    level.operators = 0;
                    level.inner = 0;
                }
                case "and", "or", "xor", "not", "div", "+", "-", "*", "/", "%", "||", "::", "|", "&", "^" ->
                    level.operators++;
                default -> {
                    // An operand, or a comparison, which does not chain.
                }
            }
            level.most = Math.max(level.most, level.operators + level.inner);
            if (outer.size() > DEEPEST) {
                return DEEPEST + " levels of parentheses and CASE";
            } else if (level.most > MOST_OPERATORS) {
                return "1,000 operators such as OR in one expression";
            }
        }
        return null;
    }
}
