package io.jdbcsync.dialect.oracle;

import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Times;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Values;
import io.jdbcsync.dialect.ColumnMapping;
import java.sql.SQLDataException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Period;
import java.time.temporal.Temporal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Between Oracle's spelling of moments and intervals, and their text forms. */
final class OracleTimes {
    private static final Pattern MONTHS = Pattern.compile("([-+]?)(\\d+)-(\\d+)");
    private static final Pattern DAYS = Pattern.compile("([-+]?)(\\d+) (\\d+):(\\d+):([\\d.]+)");

    private OracleTimes() {}

    static ColumnMapping moment(ColumnMapping standard, boolean date, boolean signed) {
        Type type = standard.type();
        boolean zoned = type.kind() == Kind.ZONED;
        String format =
                (signed ? "'S" : "'") + "YYYY-MM-DD HH24:MI:SS" + (date ? "" : ".FF") + (zoned ? " TZH:TZM'" : "'");
        return standard.asText()
                .selecting("TO_CHAR(%s, " + format.replace(".FF", ".FF9") + ")")
                .placing((date ? "TO_DATE" : zoned ? "TO_TIMESTAMP_TZ" : "TO_TIMESTAMP") + "(?, " + format + ")")
                .getting((row, at) -> {
                    String text = row.getString(at);
                    return text == null ? null : Values.parse(type, plain(text.strip(), zoned));
                })
                .binding((to, at, value) -> {
                    if (!(value instanceof Temporal)) {
                        throw new SQLDataException("the target has no such value as " + value, "22008");
                    }
                    to.setString(at, signed(Values.format(type.kind(), value), date));
                });
    }

    private static String plain(String text, boolean zoned) {
        int space = text.lastIndexOf(' ');
        String joined = zoned ? text.substring(0, space) + text.substring(space + 1) : text;
        return joined.startsWith("-")
                ? joined.substring(1) + " BC"
                : joined.startsWith("+") ? joined.substring(1) : joined;
    }

    /** A sign in place of the era, a fraction wherever the format has one, and a space before the offset. */
    static String signed(String text, boolean date) {
        boolean beforeEra = text.endsWith(" BC");
        String rest = beforeEra ? text.substring(0, text.length() - 3) : text;
        int zone = Math.max(rest.indexOf('+'), rest.indexOf('-', rest.indexOf(' ')));
        String local = zone < 0 ? rest : rest.substring(0, zone);
        return (beforeEra ? "-" : "")
                + local
                + (date || local.contains(".") ? "" : ".0")
                + (zone < 0 ? "" : " " + rest.substring(zone));
    }

    static ColumnMapping interval(ColumnMapping standard, boolean months) {
        return standard.asText()
                .selecting("TO_CHAR(%s)")
                .placing(months ? "TO_YMINTERVAL(?)" : "TO_DSINTERVAL(?)")
                .getting((row, at) -> {
                    String text = row.getString(at);
                    return text == null ? null : iso(text.strip());
                })
                .binding((to, at, value) -> {
                    try {
                        to.setString(
                                at,
                                months
                                        ? months(Period.parse(value.toString().replace("PT0S", "P0M")))
                                        : days(Times.span(value.toString())));
                    } catch (DateTimeException e) {
                        throw new SQLDataException("this kind of interval cannot hold " + value, "22015", e);
                    }
                });
    }

    static String iso(String text) {
        Matcher months = MONTHS.matcher(text);
        return months.matches()
                ? Period.parse(months.replaceFirst("$1P$2Y$3M")).toString()
                : Duration.parse(DAYS.matcher(text).replaceFirst("$1P$2DT$3H$4M$5S"))
                        .toString();
    }

    static String months(Period period) {
        if (!period.withYears(0).withMonths(0).isZero()) {
            throw new DateTimeException("it has days");
        }
        long all = Math.abs(period.toTotalMonths());
        return (period.toTotalMonths() < 0 ? "-" : "+") + all / 12 + "-" + all % 12;
    }

    static String days(Duration span) {
        Duration length = span.abs();
        return (span.isNegative() ? "-" : "+") + length.toDays() + " " + Times.clock(length.minusDays(length.toDays()));
    }
}
