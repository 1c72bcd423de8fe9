package org.fedkey.engine.store;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import org.fedkey.engine.io.Bytes;

/**
 * The store's file of the memory's keys, which never outlasts the text that they came from. Keys
 * can be made again, so a file that is damaged, or cannot be read or written, costs only time.
 */
final class KeysFile {
  private static final long NONE = Long.MAX_VALUE;

  private final File file;
  private long since = NONE; // the date of the oldest message that the file has keys for

  KeysFile(File folder) throws IOException {
    file = new File(folder, "memory");
    Bytes.deleteCopy(file);
    byte[] fields = fields();
    if (fields.length == 0) {
      delete();
    } else {
      since = ByteBuffer.wrap(fields).getLong();
    }
  }

  boolean exists() {
    return since != NONE;
  }

  /** Returns the keys, or no bytes if there are none. */
  byte[] read() {
    byte[] fields = fields();
    return Arrays.copyOfRange(fields, Math.min(Long.BYTES, fields.length), fields.length);
  }

  void save(byte[] keys, long oldest) {
    byte[] date = ByteBuffer.allocate(Long.BYTES).putLong(oldest).array();
    try {
      Disk.replace(file, Disk.sealed(Bytes.join(date, keys)));
      since = oldest;
    } catch (IOException full) {
      // The next start reads the text again.
    }
  }

  /** Deletes the keys if any came from text that is older than this date. */
  void expire(long oldest) throws IOException {
    if (since < oldest) {
      delete();
    }
  }

  /** Deletes the keys, which needs no free space. */
  void delete() throws IOException {
    Files.deleteIfExists(file.toPath());
    since = NONE;
  }

  private byte[] fields() {
    try {
      return Disk.unsealed(Disk.readOrEmpty(file));
    } catch (IOException unreadable) {
      return new byte[0];
    }
  }
}
