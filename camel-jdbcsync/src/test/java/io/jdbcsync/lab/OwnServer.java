package io.jdbcsync.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A server of one test's own, with the settings that it asks for. bin/lab.py starts it, and ends it with its input. */
public final class OwnServer implements AutoCloseable {
    private final Process process;
    private final BufferedReader answers;
    private final Db admin;

    /** Each setting is name=value. */
    public OwnServer(Server kind, String... settings) throws IOException {
        Server.require(kind.shared().url().contains("user=admin&"), true, "bin/test has not installed the servers");
        List<String> command = new ArrayList<>(List.of(
                "python3",
                System.getProperty("project.root") + "/bin/lab.py",
                "--serve",
                kind.name().toLowerCase(Locale.ROOT)));
        command.addAll(List.of(settings));
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        answers = process.inputReader();
        admin = new Db(answer());
    }

    private String answer() throws IOException {
        String url = answers.readLine();
        if (url == null || !url.startsWith("jdbc:")) {
            throw new IOException(url + "\n" + answers.lines().collect(joining("\n")));
        }
        return url;
    }

    private String ask(String command) {
        try {
            process.getOutputStream().write((command + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
            return answer().replaceFirst(".*:(\\d+)/.*", "$1");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Db fresh(String... statements) {
        return admin.newDatabase().run(statements);
    }

    /** Ends it with no clean shutdown, and starts it again. */
    public void crash() {
        ask("crash");
    }

    /** Answers the port of a new standby. */
    public String standby() {
        return ask("standby");
    }

    /** Answers the port of a PgBouncer in transaction mode. */
    public String pooler() {
        return ask("pooler");
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
    }
}
