package io.jdbcsync.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.jdbcsync.data.Failure;
import io.jdbcsync.data.Json;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.ledger.Lag;
import io.jdbcsync.options.Secrets;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.stream.IntStream;
import org.apache.camel.util.json.JsonObject;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** All that the command prints. Messages go to standard error, with passwords masked and without stack traces. */
final class Console {
    static final PrintWriter OUT = new PrintWriter(System.out, true, UTF_8);
    private static final PrintWriter ERR = new PrintWriter(System.err, true, UTF_8);

    // They tell of failures that reach the user in better words anyway.
    private static final List<String> NOISY = List.of(
            "com.zaxxer",
            "com.arjuna",
            "org.mariadb",
            "org.postgresql",
            "net.snowflake",
            "oracle",
            "org.apache.camel.processor.errorhandler",
            "org.apache.camel.impl.engine",
            "com.jcraft");
    private static final List<Logger> CONFIGURED = new ArrayList<>();
    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();
    private static boolean verbose;
    private static boolean isLive;
    private static volatile Format format = Format.TEXT;
    private static volatile String lastError = "";

    /** How messages are written. */
    enum Format {
        TEXT,
        JSON
    }

    private Console() {}

    static void install() {
        System.setProperty("org.jboss.logging.provider", "jdk");
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> uncaught(thrown));
        LogManager.getLogManager().reset();
        NOISY.forEach(name -> level(name, Level.OFF));
        level("org.apache", Level.WARNING);
        Logger.getLogger("").addHandler(new Handler() {
            private final SimpleFormatter formatter = new SimpleFormatter();

            @Override
            public void publish(LogRecord entry) {
                log(entry, formatter.formatMessage(entry));
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        });
    }

    /** Java's own handler would print a trace, and mask nothing. */
    private static void uncaught(Throwable thrown) {
        // A pool's or driver's thread may find the heap full first. The job's own failure names the row.
        if (!(thrown instanceof OutOfMemoryError)) {
            error(thrown);
        }
    }

    private static void level(String name, Level level) {
        Logger logger = Logger.getLogger(name);
        logger.setLevel(level);
        CONFIGURED.add(logger);
    }

    /** A route that goes on running has no end at which its failures would be told. */
    static void showRouteFailures() {
        level("org.apache.camel.processor.errorhandler", Level.WARNING);
    }

    static void format(Format chosen) {
        if (chosen == Format.JSON && format != chosen) {
            // Some drivers write to standard error themselves.
            System.setErr(new PrintStream(
                    new ByteArrayOutputStream() {
                        @Override
                        public synchronized void flush() {
                            String text = toString(UTF_8);
                            if (text.endsWith("\n")) {
                                reset();
                                warn(text.strip());
                            }
                        }
                    },
                    true,
                    UTF_8));
        }
        format = chosen;
    }

    static boolean logsJson() {
        return format == Format.JSON;
    }

    static void verbose(boolean on) {
        verbose = on;
        level("io.jdbcsync", on ? Level.FINE : Level.INFO);
    }

    private static void log(LogRecord entry, String message) {
        Throwable thrown = entry.getThrown();
        boolean warning = entry.getLevel().intValue() >= Level.WARNING.intValue();
        if (WARNED.size() > 1000) {
            WARNED.clear();
        }
        String rows = MDC.get("jdbcsync.rows");
        if (rows != null) {
            // The end of a scheduled run, which is told however like the last one it is.
            lastError = warning ? message : "";
            write(warning ? "error" : "info", message, Json.of("rows", Long.parseLong(rows)), now() + " ");
        } else if (warning && thrown != null) {
            error(thrown);
        } else if (!warning || WARNED.add(message)) {
            write(
                    warning ? "warning" : entry.getLevel().intValue() < Level.INFO.intValue() ? "debug" : "info",
                    message + (thrown != null && verbose ? "\n" + trace(thrown) : ""),
                    Map.of(),
                    "");
        }
    }

    private static String now() {
        return Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    }

    /**
     * @param facts what only a line of JSON has
     * @param start what only a line of text has
     */
    private static synchronized void write(String level, String message, Map<String, Object> facts, String start) {
        live("");
        if (logsJson()) {
            JsonObject line = Json.of("time", now(), "level", level, "message", Secrets.mask(message));
            line.putAll(facts);
            ERR.println(line.toJson());
        } else {
            ERR.println(start
                    + (level.matches("warning|error") ? level + ": " : "")
                    + Secrets.mask(level.equals("error") ? message.replace("\n", "\n  ") : message));
        }
    }

    /** A terminal's last line, which the next such line or any message replaces. */
    static synchronized void live(String text) {
        if (isLive || !text.isEmpty()) {
            ERR.print("\r" + text + "\033[K");
            ERR.flush();
        }
        isLive = !text.isEmpty();
    }

    static void say(String text) {
        say(text, Map.of());
    }

    static void say(String text, Map<String, Object> facts) {
        write("info", text, facts, "");
    }

    static void warn(String text) {
        write("warning", text, Map.of(), "");
    }

    /** Gives a log of JSON the counts of a run that has failed. */
    static synchronized void failed(SyncException failure, Map<String, Object> facts) {
        if (logsJson()) {
            lastError = failure.getMessage();
            write("error", lastError, facts, "");
        }
    }

    /** A command's result, on standard output. */
    static void print(String text) {
        OUT.println(Secrets.mask(text));
    }

    static void print(JsonObject result) {
        JsonResult.set(result);
    }

    static @Nullable Object masked(@Nullable Object json) {
        if (json instanceof Map<?, ?> object) {
            JsonObject masked = new JsonObject();
            object.forEach((name, value) -> masked.put(String.valueOf(name), masked(value)));
            return masked;
        } else if (json instanceof Collection<?> array) {
            return array.stream().map(Console::masked).toList();
        }
        return json instanceof String text ? Secrets.mask(text) : json;
    }

    /** The failure that ends the command. */
    static void error(String message) {
        JsonResult.fail(message);
        write("error", message, Map.of(), "");
    }

    /** The same, which the log may have shown already. */
    static int exit(Throwable thrown) {
        SyncException failure = SyncException.of(thrown);
        error(thrown);
        JsonResult.fail(failure.getMessage());
        return failure.failure() == Failure.MISTAKE ? Main.MISTAKE : Main.FAILED;
    }

    /** A failure is both logged and thrown, and shown once. */
    static synchronized void error(Throwable thrown) {
        SyncException failure = SyncException.of(thrown);
        if (!lastError.equals(failure.getMessage()) && !lastError.endsWith(" s: " + failure.getMessage())) {
            lastError = failure.getMessage();
            write("error", lastError + (verbose ? "\n" + trace(thrown) : ""), Map.of(), "");
        }
    }

    private static String trace(Throwable thrown) {
        StringWriter text = new StringWriter();
        thrown.printStackTrace(new PrintWriter(text));
        return text.toString();
    }

    static String count(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String count(long number, String noun) {
        return count(number) + " " + noun + (number == 1 ? "" : "s");
    }

    static String seconds(Duration time) {
        return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
    }

    static String lag(Lag lag) {
        return seconds(lag.behind()) + " behind, " + FileUtils.byteCountToDisplaySize(lag.retainedBytes())
                + " of log held";
    }

    /** Which columns hold only numbers below their heading. */
    static List<Boolean> numeric(List<List<String>> rows) {
        return IntStream.range(0, rows.get(0).size())
                .mapToObj(i -> rows.stream().skip(1).allMatch(row -> row.get(i).matches("[\\d,/]+")))
                .toList();
    }

    /** Columns of numbers are set flush right. */
    static String table(List<List<String>> rows) {
        StringJoiner text = new StringJoiner("\n");
        int width = rows.get(0).size();
        int[] widths = IntStream.range(0, width)
                .map(i ->
                        rows.stream().mapToInt(row -> row.get(i).length()).max().orElse(0))
                .toArray();
        List<Boolean> numeric = numeric(rows);
        for (List<String> row : rows) {
            text.add(IntStream.range(0, width)
                    .mapToObj(i -> {
                        String padding = " ".repeat(widths[i] - row.get(i).length());
                        return numeric.get(i) ? padding + row.get(i) : row.get(i) + padding;
                    })
                    .collect(joining("  "))
                    .stripTrailing());
        }
        return text.toString();
    }
}
