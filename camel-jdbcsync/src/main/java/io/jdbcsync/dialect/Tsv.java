package io.jdbcsync.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jdbcsync.data.Batch;
import io.jdbcsync.data.ByteVector;
import io.jdbcsync.data.Bytes;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Lines;
import io.jdbcsync.data.Vector;
import java.util.Arrays;

/** The text format that bulk loaders share: tabs between values, a line for each row, backslash escapes, \N for NULL. */
public final class Tsv {
    private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);
    private static final byte[] ESCAPES = new byte[256];

    static {
        ESCAPES['\\'] = '\\';
        ESCAPES['\t'] = 't';
        ESCAPES['\n'] = 'n';
        ESCAPES['\r'] = 'r';
        ESCAPES[0] = '0';
    }

    private final byte[] beforeHex;
    private final Bytes out = new Bytes(2 * Batch.BYTES);
    private boolean sawNul;

    /** Binary values are written in hex, after this prefix. */
    public Tsv(String beforeHex) {
        this.beforeHex = beforeHex.getBytes(UTF_8);
    }

    /** Valid until the next call. */
    public Bytes encode(Batch batch) {
        ByteVector[] columns = batch.columns().stream().map(Vector::bytes).toArray(ByteVector[]::new);
        Kind[] kinds =
                batch.columns().stream().map(column -> column.type().kind()).toArray(Kind[]::new);
        out.size(0);
        sawNul = false;
        Lines lines = columns.length == 0 || Arrays.asList(kinds).contains(Kind.BINARY) ? null : columns[0].lines();
        int[] ready = lines != null && lines.hold(columns) ? lines.bounds() : null;
        for (int row = 0; row < batch.size(); row++) {
            if (ready != null && ready[2 * row + 1] >= 0) {
                out.add(columns[0].data(), ready[2 * row], ready[2 * row + 1]);
            } else {
                encode(columns, kinds, row);
            }
        }
        return out;
    }

    /** Whether the last batch had text with the character NUL. */
    public boolean sawNul() {
        return sawNul;
    }

    private void encode(ByteVector[] columns, Kind[] kinds, int row) {
        for (int i = 0; i < columns.length; i++) {
            byte[] from = columns[i].data();
            int start = columns[i].start(row);
            int end = columns[i].end(row);
            byte[] to = out.room(2 * Math.max(end - start, 0) + 8);
            int at = out.size();
            if (end < 0) {
                to[at++] = '\\';
                to[at++] = 'N';
            } else if (kinds[i] == Kind.BINARY) {
                at = hex(from, start, end, to, at);
            } else {
                at = copyPlain(from, start, end, to, at) ? at + end - start : escape(from, start, end, to, at);
            }
            to[at] = (byte) (i == columns.length - 1 ? '\n' : '\t');
            out.size(at + 1);
        }
    }

    /** Copies eight bytes at a time, and answers false if one of them may need an escape. It writes up to seven too many. */
    private static boolean copyPlain(byte[] from, int start, int end, byte[] to, int at) {
        if (end > from.length - 8) {
            return false;
        }
        long suspect = 0;
        for (int i = start; i < end; i += 8) {
            long word = (long) Lines.WORDS.get(from, i);
            Lines.WORDS.set(to, at + i - start, word);
            long marks = Lines.marks(word);
            suspect |= end - i < 8 ? marks << (64 - 8 * (end - i)) : marks;
        }
        return suspect == 0;
    }

    private int escape(byte[] from, int start, int end, byte[] to, int first) {
        int at = first;
        for (int i = start; i < end; i++) {
            byte escape = ESCAPES[from[i] & 0xff];
            if (escape == 0) {
                to[at++] = from[i];
            } else {
                to[at++] = '\\';
                to[at++] = escape;
                sawNul |= escape == '0';
            }
        }
        return at;
    }

    private int hex(byte[] from, int start, int end, byte[] to, int first) {
        System.arraycopy(beforeHex, 0, to, first, beforeHex.length);
        int at = first + beforeHex.length;
        for (int i = start; i < end; i++) {
            to[at++] = HEX[from[i] >> 4 & 15];
            to[at++] = HEX[from[i] & 15];
        }
        return at;
    }
}
