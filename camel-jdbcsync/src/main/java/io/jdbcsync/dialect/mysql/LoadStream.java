package io.jdbcsync.dialect.mysql;

import io.jdbcsync.data.Batch;
import io.jdbcsync.data.Bytes;
import io.jdbcsync.data.Cursor;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.ObjectVector;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Vector;
import io.jdbcsync.dialect.Tsv;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Batches as the file that LOAD DATA reads. A failure ends the file, and is thrown once the statement is over. */
final class LoadStream extends InputStream {
    private final Cursor<Batch> batches;
    private final Tsv tsv = new Tsv("");
    private Bytes text = new Bytes(0);
    private int at;
    private long rows;
    private boolean ended;
    private @Nullable Throwable failure;

    LoadStream(Cursor<Batch> batches) {
        this.batches = batches;
    }

    long rows() {
        if (failure != null) {
            throw SyncException.of(failure);
        }
        return rows;
    }

    @Override
    public int read() {
        return fill() ? text.array()[at++] & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int offset, int most) {
        if (!fill()) {
            return -1;
        }
        int length = Math.min(most, text.size() - at);
        System.arraycopy(text.array(), at, into, offset, length);
        at += length;
        return length;
    }

    private boolean fill() {
        try {
            while (!ended && at == text.size()) {
                Batch batch = batches.next();
                ended = batch == null;
                if (batch != null) {
                    text = tsv.encode(batch.with(
                            batch.columns().stream().map(LoadStream::widened).toList()));
                    at = 0;
                    rows += batch.size();
                }
            }
        } catch (RuntimeException | Error e) {
            failure = e;
            ended = true;
        }
        return !ended;
    }

    /** The server reads a FLOAT as a double first, so it is given the double that is exactly the float. */
    private static Vector widened(Vector values) {
        if (values.type().kind() != Kind.FLOAT) {
            return values;
        }
        return ObjectVector.of(
                Type.of(Kind.DOUBLE),
                values.size(),
                row -> values.get(row) instanceof Float single ? (Object) single.doubleValue() : null);
    }

    @Override
    public void close() {
        batches.close();
    }
}
