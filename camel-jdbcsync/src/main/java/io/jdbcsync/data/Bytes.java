package io.jdbcsync.data;

import java.util.Arrays;

/** A growing array whose insides are open, for the loops that every byte passes through. */
public final class Bytes {
    private byte[] array;
    private int size;

    public Bytes(int capacity) {
        array = new byte[capacity];
    }

    public byte[] array() {
        return array;
    }

    public int size() {
        return size;
    }

    public void size(int other) {
        size = other;
    }

    /** The array, with room for so many more bytes. */
    public byte[] room(int more) {
        if (array.length - size < more) {
            // With eight to spare, a long last value can still be read a word at a time.
            array = Arrays.copyOf(array, Math.max(Math.addExact(size, more) + 8, size + size / 2));
        }
        return array;
    }

    public void add(byte[] bytes) {
        add(bytes, 0, bytes.length);
    }

    public void add(byte[] bytes, int start, int end) {
        System.arraycopy(bytes, start, room(end - start), size, end - start);
        size += end - start;
    }
}
