package org.fedkey.engine.protocol;

import org.fedkey.engine.io.Bytes;

/**
 * The vector that a device uploads: an integer for each weight, in as many bits as the group's sum
 * needs, and the counts.
 */
final class Upload {
  private final int[] update;
  private final int[] counts;
  private final int bits;

  /** Takes ownership of {@code update}, whose integers are at most {@code largest}. */
  Upload(int[] update, int[] counts, int largest, int devices) {
    this.update = update;
    this.counts = counts.clone();
    bits = Long.SIZE - Long.numberOfLeadingZeros((long) largest * devices);
  }

  /** Adds or subtracts the key's pad. Carries spill into high bits, which are never sent. */
  void pad(byte[] key, boolean add) {
    KeyStream stream = new KeyStream(key);
    stream.addTo(update, bits <= 8 ? 1 : bits <= 16 ? 2 : 4, add ? 1 : -1);
    stream.addTo(counts, Integer.BYTES, add ? 1 : -1);
  }

  /** Returns the counts, then each whole byte of every integer, then each remaining bit. */
  byte[] pack() {
    int plane = (update.length + 7) / 8;
    int at = counts.length * Integer.BYTES;
    byte[] wire = new byte[at + bits / 8 * update.length + bits % 8 * plane];
    Bytes.littleEndian(wire).asIntBuffer().put(counts);
    int bit = 0;
    for (; bit + 8 <= bits; bit += 8, at += update.length) {
      for (int n = 0; n < update.length; n++) {
        wire[at + n] = (byte) (update[n] >> bit);
      }
    }
    for (; bit < bits; bit++, at += plane) {
      for (int n = 0; n < update.length; n++) {
        wire[at + n / 8] |= (byte) ((update[n] >> bit & 1) << 7 - n % 8);
      }
    }
    return wire;
  }
}
