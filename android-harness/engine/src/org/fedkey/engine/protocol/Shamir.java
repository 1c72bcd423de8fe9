package org.fedkey.engine.protocol;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.fedkey.engine.Constants;
import org.fedkey.engine.io.Bytes;

/**
 * Shamir's secret sharing, for a secret of 32 bytes. The secret is the constant term of a random
 * polynomial, and the holder in seat s gets the polynomial's value at s + 1.
 */
final class Shamir {
  static final int SHARE_BYTES = Constants.Shamir.SHARE_BYTES;
  private static final BigInteger PRIME = new BigInteger(Constants.Shamir.PRIME);

  private final List<BigInteger> coefficients = new ArrayList<>(); // the highest power's first

  Shamir(byte[] secret, int threshold, RandomSource chance) {
    for (int n = 1; n < threshold; n++) {
      coefficients.add(chance.below(PRIME));
    }
    coefficients.add(new BigInteger(1, secret));
  }

  byte[] share(int seat) {
    BigInteger value = BigInteger.ZERO;
    for (BigInteger coefficient : coefficients) {
      value = value.multiply(BigInteger.valueOf(seat + 1)).add(coefficient).mod(PRIME);
    }
    byte[] digits = value.toByteArray();
    return Bytes.join(new byte[SHARE_BYTES - digits.length], digits);
  }
}
