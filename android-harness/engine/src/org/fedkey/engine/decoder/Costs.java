package org.fedkey.engine.decoder;

import static org.fedkey.engine.Constants.Costs.NAT;

/**
 * A cost is minus the logarithm of a chance, in whole thousandths of a nat. Whole numbers add up to
 * the same sum in any order, so Python and Java rank words alike.
 */
final class Costs {
  private Costs() {}

  static int of(double nats) {
    return (int) Math.rint(nats * NAT);
  }

  static double inNats(int cost) {
    return (double) cost / NAT;
  }
}
