package io.jdbcsync.cli;

import io.jdbcsync.data.Failure;
import io.jdbcsync.data.SyncException;
import java.util.concurrent.atomic.AtomicBoolean;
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
        },
        subcommands = {
            DemoCommand.class,
            CopyCommand.class,
            PlanCommand.class,
            VerifyCommand.class,
            StatusCommand.class,
            RunCommand.class,
            ConvertCommand.class,
            picocli.AutoComplete.GenerateCompletion.class
        })
public final class Main {
    static final int FAILED = 1;
    static final int MISTAKE = 2;

    @Option(
            names = {"-v", "--verbose"},
            scope = ScopeType.INHERIT,
            description = "Show SQL and stack traces.")
    void verbose(boolean on) {
        Console.verbose(on);
    }

    public static void main(String[] arguments) {
        Console.install();
        AtomicBoolean ended = new AtomicBoolean();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!ended.get()) {
                Engine.interrupt();
            }
        }));
        int code = run(arguments);
        ended.set(true);
        System.exit(code);
    }

    static int run(String... arguments) {
        CommandLine line = new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setOut(Console.OUT)
                .setErr(Console.ERR);
        line.setParameterExceptionHandler((mistake, given) -> {
            Console.error(String.valueOf(mistake.getMessage()));
            CommandLine.UnmatchedArgumentException.printSuggestions(mistake, Console.ERR);
            Console.say("See: " + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help");
            return MISTAKE;
        });
        line.setExecutionExceptionHandler((thrown, command, parsed) -> {
            Console.error(thrown);
            return SyncException.of(thrown).failure() == Failure.MISTAKE ? MISTAKE : FAILED;
        });
        return line.execute(arguments);
    }
}
