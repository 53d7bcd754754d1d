package io.jdbcsync.data;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers rows of bytes as {@link Lines} in one array, which all columns of the batch share. */
public final class ByteBatch {
    // A separator or \N, and room to read the last value a word at a time.
    private static final int SPARE = 16;

    private final List<Column> columns;
    private final int capacity;
    private final int[][] bounds;
    private final int[] lines;
    private final Bytes data = new Bytes(Batch.BYTES + 4096);
    private int rows;
    private boolean plain = true;

    public ByteBatch(List<Column> columns) {
        this.columns = columns;
        capacity = Batch.capacity(columns.size());
        bounds = new int[columns.size()][2 * capacity];
        lines = new int[2 * capacity];
    }

    public Bytes data() {
        return data;
    }

    /** Adds a whole line, whose values are then marked. Answers where it starts. */
    public int addLine(byte[] line) {
        int start = data.size();
        data.room(line.length + SPARE);
        data.add(line);
        return start;
    }

    /** Marks a value that lies in {@link #data()}; an end of -1 marks NULL. */
    public void mark(int column, int start, int end) {
        bounds[column][2 * rows] = start;
        bounds[column][2 * rows + 1] = end;
    }

    /** Marks a value that was decoded where it lay, which spoils its line. */
    public void markDecoded(int column, int start, int end) {
        mark(column, start, end);
        plain = false;
    }

    /** The columns of a row are added in their order. */
    public void add(int column, byte @Nullable [] value) {
        if (value == null) {
            addNull(column);
        } else {
            System.arraycopy(value, 0, data.room(value.length + SPARE), data.size(), value.length);
            added(column, value.length);
        }
    }

    /** Adds text that is known to be ASCII, without an array in between. */
    @SuppressWarnings("deprecation")
    public void addAscii(int column, @Nullable String value) {
        if (value == null) {
            addNull(column);
        } else {
            value.getBytes(0, value.length(), data.room(value.length() + SPARE), data.size());
            added(column, value.length());
        }
    }

    private void addNull(int column) {
        int start = data.size();
        byte[] array = data.room(SPARE);
        array[start] = '\\';
        array[start + 1] = 'N';
        array[start + 2] = '\t';
        data.size(start + 3);
        mark(column, start, -1);
    }

    private void added(int column, int length) {
        int start = data.size();
        int end = start + length;
        data.array()[end] = '\t';
        data.size(end + 1);
        mark(column, start, end);
        plain = plain && Lines.nextMark(data.array(), start) == end;
    }

    public void endRow() {
        if (bounds.length > 0) {
            data.array()[data.size() - 1] = '\n';
            lines[2 * rows] = bounds[0][2 * rows];
            lines[2 * rows + 1] = plain ? data.size() : -1;
        }
        plain = true;
        rows++;
    }

    public boolean hasRoom() {
        return rows < capacity && data.size() < Batch.BYTES;
    }

    /** Null if no row was added. */
    public @Nullable Batch build() {
        Lines whole = new Lines(bounds, lines);
        List<Vector> vectors = new ArrayList<>();
        for (int i = 0; i < bounds.length; i++) {
            vectors.add(new ByteVector(columns.get(i).type(), rows, data.array(), bounds[i], whole));
        }
        return rows == 0 ? null : new Batch(rows, vectors);
    }
}
