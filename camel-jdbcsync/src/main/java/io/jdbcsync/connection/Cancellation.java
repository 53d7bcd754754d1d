package io.jdbcsync.connection;

import io.jdbcsync.data.SyncException;
import io.jdbcsync.dialect.Session;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Stops a run. It cancels statements instead of interrupting threads, which embedded databases do not survive. */
public final class Cancellation {
    private static final ThreadLocal<@Nullable Cancellation> CURRENT = new ThreadLocal<>();

    private static final Threads CALLER = new Threads(Runnable::run);

    private final Threads threads;
    private final CountDownLatch cancelled = new CountDownLatch(1);
    private final Set<Session> sessions = ConcurrentHashMap.newKeySet();
    private final Set<Cancellation> nested = ConcurrentHashMap.newKeySet();

    public Cancellation(Threads threads) {
        this.threads = threads;
    }

    /** The one that governs this thread's work, or else one that nobody holds. */
    public static Cancellation current() {
        Cancellation cancellation = CURRENT.get();
        return cancellation != null ? cancellation : new Cancellation(CALLER);
    }

    public <T> T govern(Supplier<T> work) {
        Cancellation outer = CURRENT.get();
        CURRENT.set(this);
        try {
            return work.get();
        } finally {
            CURRENT.set(outer);
        }
    }

    /** Runs work that is stopped with this thread's, and that may cancel itself without stopping the rest. */
    public static <T> T nest(Threads threads, Supplier<T> work) {
        Cancellation outer = current();
        Cancellation own = new Cancellation(threads);
        outer.nested.add(own);
        try {
            outer.check();
            return own.govern(work);
        } finally {
            outer.nested.remove(own);
        }
    }

    public void cancel() {
        cancelled.countDown();
        nested.forEach(Cancellation::cancel);
        // Each on its own thread, since a frozen server does not answer a cancel either.
        sessions.forEach(session -> threads.detach("cancel", session::cancel));
    }

    public boolean isCancelled() {
        return cancelled.getCount() == 0;
    }

    public void check() {
        if (isCancelled()) {
            throw stopped();
        }
    }

    public static SyncException stopped() {
        return new SyncException("stopped before the end; the same job resumes it");
    }

    public void sleep(long nanos) {
        try {
            if (cancelled.await(nanos, TimeUnit.NANOSECONDS)) {
                throw stopped();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw stopped();
        }
    }

    /** Waits for the permits, unless the run is stopped first. */
    public void acquire(Semaphore semaphore, int permits) {
        try {
            while (!semaphore.tryAcquire(permits, 1, TimeUnit.SECONDS)) {
                check();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw stopped();
        }
    }

    void track(Session session) {
        sessions.add(session);
    }

    void forget(Session session) {
        sessions.remove(session);
    }
}
