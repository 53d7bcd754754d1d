package io.jdbcsync.dialect;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.statement.insert.Insert;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.TableFunction;
import net.sf.jsqlparser.util.TablesNamesFinder;
import org.jspecify.annotations.Nullable;

/** What a user's SQL does, as far as a parser tells. Whatever it cannot parse gets the cautious answer. */
public final class Statements {
    private static final int DEEPEST = 30;
    private static final Pattern NAME = Pattern.compile("(?:(?:\"[^\"]++\"|`[^`]++`|[\\p{L}\\p{N}_$]++)\\.?){1,3}");
    private static final Set<String> PURE = Set.of(
            "abs",
            "ceil",
            "coalesce",
            "date",
            "date_trunc",
            "day",
            "floor",
            "left",
            "length",
            "lower",
            "mod",
            "month",
            "right",
            "round",
            "substr",
            "substring",
            "trim",
            "trunc",
            "upper",
            "year");

    private Statements() {}

    /** One table's rows, with the condition that picks them, or empty text. */
    public record Selection(String table, String condition) {}

    private static Optional<net.sf.jsqlparser.statement.Statement> parse(String sql) {
        if (sql.isBlank() || SqlLimits.passedBy(sql) != null || CCJSqlParserUtil.getNestingDepth(sql) > DEEPEST) {
            return Optional.empty();
        }
        try {
            List<net.sf.jsqlparser.statement.Statement> all = CCJSqlParserUtil.newParser(sql)
                    .withAllowComplexParsing(CCJSqlParserUtil.getNestingDepth(sql) <= 4)
                    .Statements();
            // Printing recurses more deeply than parsing, so it is tried here.
            return all.size() == 1 && !all.get(0).toString().isEmpty() ? Optional.of(all.get(0)) : Optional.empty();
        } catch (ParseException | RuntimeException | StackOverflowError vendorsOwn) {
            return Optional.empty();
        }
    }

    /** The tables that a query names, as it spells them; null if a function gives it rows. Unparsed, every word may be one. */
    public static @Nullable Set<String> tables(String query) {
        AtomicBoolean function = new AtomicBoolean();
        TablesNamesFinder<Void> finder = new TablesNamesFinder<>() {
            @Override
            public <S> @Nullable Void visit(TableFunction call, S context) {
                function.set(true);
                return null;
            }
        };
        Set<String> names;
        try {
            names = parse(query).map(finder::getTables).orElse(null);
        } catch (UnsupportedOperationException | StackOverflowError unknown) {
            names = null;
        }
        return function.get()
                ? null
                : names != null
                        ? names
                        : NAME.matcher(query).results().map(MatchResult::group).collect(toSet());
    }

    /** Empty unless the query gives one row for each of one table's that its WHERE passes. */
    public static Optional<Selection> selection(String query) {
        return parse(query).flatMap(parsed -> {
            if (!(parsed instanceof PlainSelect select)
                    || !(select.getFromItem() instanceof net.sf.jsqlparser.schema.Table from)) {
                return Optional.empty();
            }
            PlainSelect bare = new PlainSelect()
                    .withSelectItems(select.getSelectItems())
                    .withFromItem(from)
                    .withWhere(select.getWhere());
            bare.setOrderByElements(select.getOrderByElements());
            return bare.toString().equals(select.toString())
                    ? Optional.of(new Selection(from.getFullyQualifiedName(), Objects.toString(select.getWhere(), "")))
                    : Optional.empty();
        });
    }

    /** The condition as the parser prints it, if it only compares a row's own values. Such text is safe to run, wherever it was kept. */
    public static Optional<String> plainCondition(String condition) {
        return selection("SELECT 1 FROM t WHERE " + condition)
                .map(Selection::condition)
                .filter(text -> {
                    String code = text.replaceAll("'[^'\\\\]*+'|\"\\w++\"|`\\w++`", " ")
                            .toLowerCase(Locale.ROOT);
                    return code.matches("[\\w\\s(),<>=!+*/%-]*+")
                            && !code.contains("--")
                            && !code.contains("/*")
                            && !code.matches("(?s).*\\b(select|table|values|next\\w*)\\b.*")
                            && !text.matches("(?s).*[\"`]\\s*\\(.*")
                            && Pattern.compile("(\\w++)\\s*+\\(")
                                    .matcher(code)
                                    .results()
                                    .allMatch(call -> PURE.contains(call.group(1))
                                            || call.group(1).matches("and|or|not|in|between"));
                });
    }

    /** Whether running it twice with the same values adds two rows. */
    public static boolean appends(String statement) {
        return parse(statement)
                .map(parsed -> parsed instanceof Insert insert
                        && insert.getConflictAction() == null
                        && insert.getDuplicateUpdateSets() == null
                        && !insert.isModifierIgnore()
                        && !(insert.getSelect() instanceof PlainSelect select && select.getWhere() != null))
                .orElseGet(() -> statement.matches("(?is)\\s*insert\\s+into(?!.*\\b(conflict|duplicate|exists)\\b).*"));
    }
}
