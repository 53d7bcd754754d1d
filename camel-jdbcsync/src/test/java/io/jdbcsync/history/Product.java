package io.jdbcsync.history;

import io.jdbcsync.camel.Copy;
import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.camel.SinkBuilder;
import io.jdbcsync.camel.SourceBuilder;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.history.Step.Command;
import io.jdbcsync.history.Step.Fault;
import io.jdbcsync.history.Step.Verb;
import io.jdbcsync.lab.Relay;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.impl.DefaultCamelContext;

/** Runs a command as the command line does, through relays that bring the faults. It uses only the API of 0.1.0. */
final class Product implements AutoCloseable {
    private static final Pattern WRITE = Pattern.compile("(?i)(?<!auto|_)commit\\b|(create|alter|drop|truncate) table");
    private static final Pattern LEDGER = Pattern.compile("CREATE TABLE (IF NOT EXISTS )?jdbcsync_");
    private static final Pattern READ = Pattern.compile("(?s)SELECT.* FROM .*(item|event|parent|child|other)");

    private final World world;
    private final Lab lab;
    private final Map<String, Relay> relays = new HashMap<>();
    private volatile CamelContext running;

    /**
     * @param failure the message, or empty text if the command ran to its end
     * @param left the differences that verify or a repair reports
     * @param struck whether the fault came about
     */
    record Outcome(String failure, long left, boolean struck) {
        boolean ended() {
            return failure.isEmpty();
        }
    }

    Product(World world, Lab lab) throws IOException {
        this.world = world;
        this.lab = lab;
        for (String db : List.of(Place.SOURCE, "A", "B")) {
            relays.put(db, new Relay(world.db(db)));
        }
    }

    Outcome run(Command command) {
        lab.flush(world.db("A"));
        AtomicBoolean struck = arm(command);
        CompletableFuture<Outcome> first = start(command);
        Outcome outcome = (command.fault() == Fault.TWIN ? start(command) : first).join();
        // Of twins, one may be told that the other has done the work.
        if (first.join().ended() && !outcome.ended()) {
            outcome = first.join();
        }
        if (command.fault() == Fault.CRASH && !struck.get()) {
            lab.crash();
        }
        synchronized (this) {
            return new Outcome(outcome.failure(), outcome.left(), struck.get());
        }
    }

    private AtomicBoolean arm(Command command) {
        AtomicBoolean struck = new AtomicBoolean();
        AtomicInteger seen = new AtomicInteger();
        Fault fault = command.fault();
        relays.forEach((db, relay) -> {
            boolean aimed = fault != Fault.NONE
                    && fault != Fault.TWIN
                    && db.equals(Place.SOURCE) == (fault == Fault.CUT_SOURCE);
            relay.onLoss(fault == Fault.KILL ? this::kill : () -> {});
            relay.judge(text -> {
                // Or else most faults of a first run would meet the ledger's creation.
                if (LEDGER.matcher(text).find() && !struck.get()) {
                    seen.set(0);
                }
                if (!aimed
                        || !(fault == Fault.CUT_SOURCE ? READ : WRITE)
                                .matcher(text)
                                .find()
                        || seen.getAndIncrement() != command.at()) {
                    return Relay.Fate.PASS;
                }
                struck.set(true);
                if (fault == Fault.CRASH) {
                    synchronized (this) {
                        lab.crash();
                    }
                }
                return command.heard() ? Relay.Fate.LOSE_ANSWER : Relay.Fate.LOSE_QUESTION;
            });
        });
        return struck;
    }

    /** The stop reaches no server. It only ends the wait for a connection that will not come. */
    private void kill() {
        CamelContext dying = running;
        relays.values().forEach(Relay::kill);
        dying.stop();
    }

    private CompletableFuture<Outcome> start(Command command) {
        return CompletableFuture.supplyAsync(() -> attempt(command), work -> {
                    Thread thread = new Thread(work);
                    thread.setDaemon(true);
                    thread.start();
                })
                .completeOnTimeout(new Outcome("no end within 90 seconds", 0, false), 90, TimeUnit.SECONDS);
    }

    private Outcome attempt(Command command) {
        try (CamelContext context = new DefaultCamelContext()) {
            running = context;
            context.getShutdownStrategy().setTimeout(5);
            Copy copy = copy(command);
            if (command.verb() == Verb.COPY) {
                context.addRoutes(copy.route());
                context.start();
                JdbcSync.await(context);
                return new Outcome("", 0, false);
            }
            context.start();
            long left = copy.verify(context, command.verb() == Verb.REPAIR).stream()
                    .mapToLong(verdict -> verdict.left())
                    .sum();
            return new Outcome("", left, false);
        } catch (Exception e) {
            return new Outcome(SyncException.of(e).getMessage(), 0, false);
        }
    }

    private Copy copy(Command command) {
        // A dead process tries nothing again.
        Job job = command.fault() == Fault.KILL
                ? command.job().with("source.maxRetries", "0").with("sink.maxRetries", "0")
                : command.job();
        SourceBuilder source = JdbcSync.source(relays.get(Place.SOURCE).db().url());
        job.sourceOptions(world.schema(Place.SOURCE)).forEach(source::option);
        Copy copy = JdbcSync.copy(source).atomic(job.has("atomic"));
        job.transforms().forEach(sql -> copy.through(JdbcSync.rows().sql(sql)));
        for (String db : job.targets()) {
            SinkBuilder sink = JdbcSync.sink(relays.get(db).db().url());
            job.sinkOptions().forEach(sink::option);
            copy.to(sink);
        }
        return copy;
    }

    /** The same for a shell. */
    String spell(Command command) {
        Job job = command.job();
        StringBuilder line = new StringBuilder("bin/jdbcsync ")
                .append(List.of("copy", "verify", "verify --repair")
                        .get(command.verb().ordinal()))
                .append(" --from \"$SOURCE\"");
        job.targets().forEach(db -> line.append(" --to \"$" + db + "\""));
        job.sourceOptions(world.schema(Place.SOURCE))
                .forEach((name, value) -> line.append(" --source " + quote(name + "=" + value)));
        job.sinkOptions().forEach((name, value) -> line.append(" --sink " + quote(name + "=" + value)));
        job.transforms().forEach(sql -> line.append(" --transform " + quote(sql)));
        return line + (job.has("atomic") ? " --atomic" : "");
    }

    private static String quote(String word) {
        return word.matches("[\\w=,.]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    @Override
    public void close() throws IOException {
        for (Relay relay : relays.values()) {
            relay.close();
        }
    }
}
