package io.jdbcsync.cli;

import io.jdbcsync.options.Secrets;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The jdbcsync command. */
@Command(
        name = "jdbcsync",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        version = "jdbcsync 0.2.0",
        usageHelpAutoWidth = true,
        description = "Copies tables between databases: every row once, every value unchanged.",
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:done, or no difference",
            "1:failed, stopped, or different",
            "2:a mistake in the command or job file"
        })
public final class Main {
    static final int FAILED = 1;
    static final int MISTAKE = 2;
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            CopyCommand.class,
            FollowCommand.class,
            CutoverCommand.class,
            PlanCommand.class,
            VerifyCommand.class,
            CleanCommand.class,
            StatusCommand.class,
            RunCommand.class,
            ConvertCommand.class,
            picocli.AutoComplete.GenerateCompletion.class);

    @Option(
            names = {"-v", "--verbose"},
            scope = ScopeType.INHERIT,
            description = "Show SQL and stack traces.")
    void verbose(boolean on) {
        Console.verbose(on);
    }

    @Option(
            names = "--log",
            paramLabel = "FORMAT",
            scope = ScopeType.INHERIT,
            description = "text, or json: each message is then one object with time, level and message.")
    void log(Console.Format format) {
        Console.format(format);
    }

    public static void main(String[] arguments) {
        // Logging opens every jar in search of its providers, which the parser need not wait for.
        CompletableFuture<Void> installed = CompletableFuture.runAsync(
                () -> {
                    Console.install();
                    if (arguments.length > 1) {
                        Engine.warmUp();
                    }
                },
                work -> new Thread(work).start());
        CommandLine line = parser(arguments);
        installed.join();
        CompletableFuture<Integer> ended = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!ended.isDone()) {
                Engine.interrupt(ended);
            }
        }));
        int code = run(line, arguments);
        ended.complete(code);
        System.exit(code);
    }

    /** The parser would quote what it cannot place, and that may be a password. */
    static String words(CommandLine.ParameterException mistake, List<String> given) {
        if (mistake instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String first = unmatched.getUnmatched().get(0);
            int index = given.indexOf(first);
            if (first.matches("(?s)--?[a-zA-Z].*")
                    && (index < 1 || !Secrets.mayBeIn(given.get(index - 1)) || Secrets.isNamedIn(first))) {
                String flag = first.replaceFirst("(?s)^(--[\\w-]+|-.).*", "$1");
                return "Unknown option: '" + flag + "'"
                        + (Secrets.isNamedIn(flag)
                                ? "; passwords go in JDBCSYNC_SOURCE_PASSWORD and JDBCSYNC_SINK_PASSWORD"
                                : "");
            }
            return index == 0 && first.matches("[a-z-]+")
                    ? "there is no command " + first
                    : "argument " + (index + 1) + " belongs to no flag; put a value that has spaces in quotes";
        }
        return String.valueOf(mistake.getMessage())
                .replaceFirst("(?s) but was .*", "")
                .replaceFirst("(?s): '.*' is not a ", ": it is not a ")
                .replaceFirst("(?s)( but found '[^=']*)=.*", "$1'");
    }

    /** Reading a command's flags from their annotations is slow, so only the one that is named is added. */
    static CommandLine parser(String... arguments) {
        // The parser would search all jars for Groovy, and look for converters of types that no flag has.
        System.setProperty("picocli.disable.closures", "true");
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> arguments.length > 0
                        && command != picocli.AutoComplete.GenerateCompletion.class
                        && command.getAnnotation(Command.class).name().equals(arguments[0]))
                .limit(1)
                .toList();
        CommandLine line = new CommandLine(new Main());
        // A method reference would keep the parser out of the JVM's archive of classes.
        for (Class<?> command : named.isEmpty() ? COMMANDS : named) {
            line.addSubcommand(command);
        }
        return line;
    }

    static int run(String... arguments) {
        return run(parser(arguments), arguments);
    }

    private static int run(CommandLine line, String[] arguments) {
        // Before they are parsed, so that a mistake in them is logged as asked.
        if (("\0" + String.join("\0", arguments) + "\0").matches("(?is).*\0--log[=\0]json\0.*")) {
            Console.format(Console.Format.JSON);
        }
        JsonResult.expect(List.of(arguments));
        line.setExpandAtFiles(false).setOut(Console.OUT).setCaseInsensitiveEnumValuesAllowed(true);
        CommonOptions.addTo(line);
        line.setParameterExceptionHandler(new Failures()).setExecutionExceptionHandler(new Failures());
        try {
            return line.execute(arguments);
        } catch (Error e) {
            // The parser hands only exceptions to its handler.
            return Console.exit(e);
        } finally {
            JsonResult.print();
        }
    }

    /** Lambdas for these interfaces would keep the parser out of the JVM's archive of classes. */
    private static final class Failures
            implements CommandLine.IParameterExceptionHandler, CommandLine.IExecutionExceptionHandler {
        @Override
        public int handleParseException(CommandLine.ParameterException mistake, String[] given) {
            Console.error(words(mistake, List.of(given)));
            StringWriter near = new StringWriter();
            CommandLine.UnmatchedArgumentException.printSuggestions(mistake, new PrintWriter(near));
            Console.say(
                    near + "See: " + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help");
            return MISTAKE;
        }

        @Override
        public int handleExecutionException(Exception thrown, CommandLine command, CommandLine.ParseResult parsed) {
            return Console.exit(thrown);
        }
    }
}
