package io.jdbcsync.data;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Rows that lie in their array as a bulk loader wants them: tabs between the values, \N for NULL, a newline at the end.
 *
 * @param columns the bounds of each column's values, by which a column is known to be unchanged
 * @param bounds each row's start and end; an end of -1 marks a row with a value that needs an escape
 */
public record Lines(int[][] columns, int[] bounds) {
    public static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;

    /** Whether these are still the columns that were read, all of them and in their order. */
    public boolean hold(ByteVector[] vectors) {
        boolean same = vectors.length == columns.length;
        for (int i = 0; same && i < vectors.length; i++) {
            same = vectors[i].bounds() == columns[i];
        }
        return same;
    }

    /** Sets the top bit of the first byte that is below 14 or a backslash, and of none before it. */
    public static long marks(long word) {
        return ((word - 14 * ONES) | ((word ^ ('\\' * ONES)) - ONES)) & ~word & (ONES << 7);
    }

    /** Finds the next such byte. There must be one, and seven more bytes after it. */
    public static int nextMark(byte[] data, int from) {
        for (int at = from; ; at += 8) {
            long marks = marks((long) WORDS.get(data, at));
            if (marks != 0) {
                return at + (Long.numberOfTrailingZeros(marks) >> 3);
            }
        }
    }
}
