package io.jdbcsync.dialect.mysql;

import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Values;
import io.jdbcsync.dialect.Dialect;
import java.math.BigDecimal;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Guards MySQL's JSON, which reads each number that is no 64-bit integer as a double, and not always as the nearest. */
record JsonNumbers(Dialect dialect) implements Consumer<Object> {
    // Within these the server multiplies or divides two exact numbers, which rounds once.
    private static final int SAFE_DIGITS = 15;
    private static final int SAFE_SCALE = 22;
    private static final int MOST_DIGITS = 17;
    private static final int MOST_CHARACTERS = 400;
    // A string, to be passed over, or a number.
    private static final Pattern TOKEN =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"?|(-?\\d++(?:\\.\\d++)?(?:[eE][-+]?\\d{1,3})?)");

    @Override
    public void accept(Object json) {
        for (Matcher token = TOKEN.matcher(json.toString()); token.find(); ) {
            if (token.start(1) >= 0) {
                check(token.group());
            }
        }
    }

    private void check(String text) {
        BigDecimal number = text.length() > MOST_CHARACTERS ? null : new BigDecimal(text);
        if (number != null && isExact(number)) {
            return;
        } else if (number == null || number.stripTrailingZeros().precision() > MOST_DIGITS) {
            throw new SyncException(
                    Failure.DATA,
                    "MySQL's json would round the number " + Values.shown(Kind.TEXT, text) + ", which longtext keeps",
                    null);
        }
        dialect.notice(
                "MySQL's json may change the last digits of a very long, large or small number; verify shows such rows, and longtext keeps them");
    }

    private static boolean isExact(BigDecimal number) {
        return (number.precision() <= SAFE_DIGITS && Math.abs(number.scale()) <= SAFE_SCALE)
                || (number.scale() == 0
                        && number.unscaledValue().bitLength() <= (number.signum() < 0 ? Long.SIZE - 1 : Long.SIZE));
    }
}
