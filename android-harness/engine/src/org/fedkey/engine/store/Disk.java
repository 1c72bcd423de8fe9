package org.fedkey.engine.store;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.Arrays;
import org.fedkey.engine.io.Bytes;

/** Writes the store's files on a disk that may be full. */
final class Disk {
  private static final int HASH_BYTES = 32;

  private Disk() {}

  /** Returns the data after its SHA-256. */
  static byte[] sealed(byte[] data) {
    return Bytes.join(Bytes.sha256(data), data);
  }

  /** Returns the data that was sealed, or no bytes if it is damaged. */
  static byte[] unsealed(byte[] file) {
    byte[] data = Arrays.copyOfRange(file, Math.min(HASH_BYTES, file.length), file.length);
    return Arrays.equals(Bytes.sha256(data), Arrays.copyOf(file, HASH_BYTES)) ? data : new byte[0];
  }

  static byte[] readOrEmpty(File file) throws IOException {
    return file.exists() ? Files.readAllBytes(file.toPath()) : new byte[0];
  }

  /** Replaces the file atomically. If there is no room for a copy, writes over the file. */
  static void replaceEvenIfFull(File file, byte[] data) throws IOException {
    try {
      replace(file, data);
    } catch (IOException full) {
      if (!file.exists()) {
        throw full;
      }
      overwrite(file, data);
    }
  }

  /** Replaces the file atomically, and leaves no partial copy behind if that fails. */
  static void replace(File file, byte[] data) throws IOException {
    try {
      Bytes.writeAtomically(file, data);
    } finally {
      Bytes.deleteCopy(file);
    }
  }

  private static void overwrite(File file, byte[] data) throws IOException {
    try (RandomAccessFile out = new RandomAccessFile(file, "rw")) {
      // Only the end can need room. It goes first, so that a failure spoils nothing.
      int held = (int) Math.min(out.length(), data.length);
      try {
        out.seek(held);
        out.write(data, held, data.length - held);
      } catch (IOException full) {
        out.setLength(held);
        throw full;
      }
      out.seek(0);
      out.write(data, 0, held);
      out.setLength(data.length);
      out.getFD().sync();
    }
  }
}
