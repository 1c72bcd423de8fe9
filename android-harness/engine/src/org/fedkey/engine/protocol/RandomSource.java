package org.fedkey.engine.protocol;

import java.math.BigInteger;
import java.security.SecureRandom;

/** Draws a round's secrets from the operating system. */
class RandomSource {
  private final SecureRandom random = new SecureRandom();

  byte[] key() {
    byte[] key = new byte[Keys.BYTES];
    random.nextBytes(key);
    return key;
  }

  BigInteger below(BigInteger bound) {
    BigInteger drawn;
    do {
      drawn = new BigInteger(bound.bitLength(), random);
    } while (drawn.compareTo(bound) >= 0);
    return drawn;
  }
}
