package io.jdbcsync.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A TCP relay on loopback that fails at a chosen statement: just before the server hears it, or just after. */
public final class Relay implements AutoCloseable {
    private static final Pattern PORT = Pattern.compile("//([^/:]+):(\\d+)/");

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Db direct;
    private volatile Function<String, Fate> judge = sent -> Fate.PASS;
    private volatile boolean dead;
    private volatile boolean oceanBase;

    /** What becomes of one packet from the client. */
    public enum Fate {
        PASS,
        LOSE_QUESTION,
        LOSE_ANSWER,
        /** The connection stays open, and nothing more is read from it. */
        FREEZE
    }

    public Relay(Db direct) throws IOException {
        this.direct = direct;
        detach(this::accept);
    }

    /** In the clear, and with each statement's text sent each time. */
    public Db db() {
        String plain = direct.url().contains(":postgresql:")
                ? "&sslmode=disable&prepareThreshold=0"
                : "&sslMode=DISABLED&allowPublicKeyRetrieval=true";
        return new Db(PORT.matcher(direct.url()).replaceFirst("//127.0.0.1:" + listener.getLocalPort() + "/") + plain);
    }

    /** For OceanBase's driver, whose login MySQL 8 refuses unless {@link #translate} mends it. */
    public Db forOceanBase() {
        oceanBase = true;
        return new Db(db().url().replace(":mysql:", ":oceanbase:"));
    }

    public void judge(Function<String, Fate> byText) {
        judge = byText;
        dead = false;
    }

    /** As if the client's process had died: all its connections end, and it makes no more. */
    public void kill() {
        dead = true;
        cut();
    }

    /** Ends the connections that there are now. */
    public void cut() {
        sockets.forEach(this::drop);
    }

    /** Not on the product's threads, so that a relay also serves an earlier release. */
    private static void detach(Runnable work) {
        Thread thread = new Thread(work, "relay");
        thread.setDaemon(true);
        thread.start();
    }

    private void accept() {
        Matcher address = PORT.matcher(direct.url());
        assertThat(address.find()).isTrue();
        try {
            while (true) {
                Socket client = listener.accept();
                Socket server;
                try {
                    server = new Socket(address.group(1), Integer.parseInt(address.group(2)));
                } catch (IOException down) {
                    // A server that has crashed comes back, so only this client is refused.
                    drop(client);
                    continue;
                }
                AtomicBoolean deaf = new AtomicBoolean();
                sockets.addAll(List.of(client, server));
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                detach(() -> carry(client, server, deaf, true));
                detach(() -> carry(server, client, deaf, false));
            }
        } catch (IOException closed) {
            kill();
        }
    }

    private void carry(Socket from, Socket to, AtomicBoolean deaf, boolean questions) {
        byte[] buffer = new byte[1 << 16];
        boolean lost = false;
        boolean login = questions;
        try {
            for (int length = from.getInputStream().read(buffer);
                    length > 0 && !dead && !(deaf.get() && !questions);
                    length = from.getInputStream().read(buffer)) {
                if (questions && oceanBase) {
                    translate(buffer, length, login);
                }
                login = false;
                Fate fate = questions ? judge.apply(new String(buffer, 0, length, ISO_8859_1)) : Fate.PASS;
                if (fate == Fate.FREEZE) {
                    return;
                } else if (fate == Fate.LOSE_QUESTION) {
                    lost = true;
                    break;
                }
                deaf.compareAndSet(false, fate == Fate.LOSE_ANSWER);
                to.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException cut) {
            // Both ends are dropped either way.
        }
        drop(from);
        drop(to);
        if (lost || (deaf.get() && !questions)) {
            onLoss.run();
        }
    }

    /** Clears the capability bits that mean something else to MySQL, and answers for two variables that it has renamed. */
    private static void translate(byte[] packet, int length, boolean login) {
        String text = new String(packet, 0, length, ISO_8859_1)
                .replace("@@tx_isolation", "'SERIALIZABLE'")
                .replace("@@session.tx_read_only", "%-22s".formatted("0"));
        System.arraycopy(text.getBytes(ISO_8859_1), 0, packet, 0, length);
        if (login) {
            packet[7] &= 1;
        }
    }

    private volatile Runnable onLoss = () -> {};

    /** Runs whenever a question or an answer has been lost. */
    public void onLoss(Runnable action) {
        onLoss = action;
    }

    private void drop(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
