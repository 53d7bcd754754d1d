package io.jdbcsync.dialect.mysql;

import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Values;
import io.jdbcsync.dialect.Dialect;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Guards MySQL's JSON, which reads each number that is no 64-bit integer as a double, and not always as the nearest. */
record JsonNumbers(Dialect dialect) implements Consumer<Object> {
    private static final int SAFE_DIGITS = 15;
    private static final int MOST_DIGITS = 17;
    // A string, to be passed over, or a long number's digits and exponent.
    private static final Pattern TOKEN = Pattern.compile(
            "\"(?:[^\"\\\\]++|\\\\.)*+\"?|(-?\\d(?=[\\d.]{15})\\d*+(?:\\.\\d++)?(?:[eE][-+]?\\d{1,3})?)");

    @Override
    public void accept(Object json) {
        for (Matcher token = TOKEN.matcher(json.toString()); token.find(); ) {
            if (token.group(1) != null && !isInteger(token.group(1))) {
                check(token.group(1));
            }
        }
    }

    private static boolean isInteger(String text) {
        return text.matches("-?\\d{1,20}")
                && new BigInteger(text).bitLength() <= (text.startsWith("-") ? Long.SIZE - 1 : Long.SIZE);
    }

    private void check(String text) {
        BigDecimal number = new BigDecimal(text).stripTrailingZeros();
        if (number.precision() <= SAFE_DIGITS) {
            return;
        } else if (number.precision() > MOST_DIGITS || !isDouble(number)) {
            throw new SyncException(
                    Failure.DATA,
                    "MySQL's json would round the number " + Values.shown(Kind.TEXT, text) + ", which longtext keeps",
                    null);
        }
        dialect.notice(
                "MySQL's json may change the last digit of a number with more than 15; verify shows such rows, and longtext keeps them");
    }

    private static boolean isDouble(BigDecimal number) {
        double nearest = number.doubleValue();
        return Double.isFinite(nearest)
                && (BigDecimal.valueOf(nearest).compareTo(number) == 0
                        || new BigDecimal(nearest, new MathContext(number.precision())).compareTo(number) == 0);
    }
}
