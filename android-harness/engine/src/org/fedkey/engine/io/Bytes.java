package org.fedkey.engine.io;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import org.bouncycastle.util.encoders.Hex;

/** Converts bytes to and from text, hashes them, and reads and writes them. */
public final class Bytes {
  private Bytes() {}

  public static byte[] of(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  public static String text(byte[] data) {
    return new String(data, StandardCharsets.UTF_8);
  }

  public static String hex(byte[] data) {
    return Hex.toHexString(data);
  }

  public static byte[] unhex(String hex) {
    return Hex.decode(hex);
  }

  public static byte[] join(byte[]... parts) {
    return org.bouncycastle.util.Arrays.concatenate(parts);
  }

  public static byte[] sha256(byte[] data) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(data);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public static String hash(byte[] data) {
    return hex(sha256(data));
  }

  public static ByteBuffer littleEndian(byte[] data) {
    return ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN);
  }

  public static byte[] read(InputStream in, int limit) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    byte[] block = new byte[1 << 14];
    for (int n; (n = in.read(block)) >= 0; all.write(block, 0, n)) {
      Stop.ifAsked();
      if (n > limit - all.size()) {
        throw new Malformed("an answer is longer than the limit of " + limit + " bytes");
      }
    }
    return all.toByteArray();
  }

  /** Writes a file so that a crash leaves either the old file or the new one. */
  public static void writeAtomically(File file, byte[] data) throws IOException {
    File fresh = copyOf(file);
    Files.createDirectories(file.getAbsoluteFile().getParentFile().toPath());
    try (FileOutputStream out = new FileOutputStream(fresh)) {
      out.write(data);
      out.getFD().sync();
    }
    Files.move(fresh.toPath(), file.toPath(), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Deletes a file, and any half-written copy of it. This needs no free space. */
  public static void deleteWithCopy(File file) throws IOException {
    Files.deleteIfExists(file.toPath());
    deleteCopy(file);
  }

  /** Deletes the copy that {@link #writeAtomically} leaves after a kill or on a full disk. */
  public static void deleteCopy(File file) throws IOException {
    if (copyOf(file).isFile()) {
      Files.delete(copyOf(file).toPath());
    }
  }

  private static File copyOf(File file) {
    return new File(file.getPath() + ".new");
  }
}
