package org.fedkey.engine.protocol;

import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-256-CTR from a counter of zero, read as little-endian numbers. */
final class KeyStream {
  private static final int BLOCK = 1 << 14;

  private final Cipher cipher;

  KeyStream(byte[] key) {
    try {
      cipher = Cipher.getInstance("AES/CTR/NoPadding");
      cipher.init(
          Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(new byte[16]));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Adds {@code sign} times the next number of {@code width} bytes to each of the values. */
  void addTo(int[] values, int width, int sign) {
    byte[] zeros = new byte[BLOCK];
    for (int at = 0; at < values.length; at += BLOCK / width) {
      int count = Math.min(BLOCK / width, values.length - at);
      byte[] stream = cipher.update(zeros, 0, count * width);
      if (stream == null || stream.length != count * width) {
        throw new IllegalStateException("this platform's AES-CTR holds bytes back");
      }
      for (int place = 0; place < width; place++) {
        int factor = sign << 8 * place;
        for (int n = 0; n < count; n++) {
          values[at + n] += factor * (stream[n * width + place] & 255);
        }
      }
    }
  }
}
