package org.fedkey.engine.protocol;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Shared;

/** Who shares keys with whom, and how many shares rebuild a secret. It follows from the roster. */
final class Ring {
  static final int MIN_SURVIVORS = Shared.whole("graph.MIN_SURVIVORS");
  private static final int FULL_GRAPH_UP_TO = Shared.whole("graph.FULL_GRAPH_UP_TO");
  private static final double COLLUDING = Shared.get("graph.COLLUDING").number();
  private static final double DROPPING = Shared.get("graph.DROPPING").number();
  private static final double EXPOSURE = Shared.get("graph.EXPOSURE").number();
  private static final double ABANDONED = Shared.get("graph.ABANDONED").number();

  final int degree;
  final int threshold;
  private final List<Integer> seats;

  Ring(int size, byte[] rosterDigest) {
    int sparse = size > FULL_GRAPH_UP_TO ? sparseDegree(size) : 0;
    degree = sparse > 0 ? sparse : size - 1;
    threshold = sparse > 0 ? sparseThreshold(sparse) : 2 * size / 3 + 1;
    Map<String, Integer> order = new TreeMap<>();
    for (int seat = 0; seat < size; seat++) {
      byte[] number = ByteBuffer.allocate(Integer.BYTES).putInt(seat).array();
      order.put(Bytes.hash(Bytes.join(rosterDigest, number)), seat);
    }
    seats = new ArrayList<>(order.values());
  }

  /** The seats that hold shares of this one's secrets: its neighbours and itself. */
  Set<Integer> holders(int seat) {
    Set<Integer> holders = new TreeSet<>();
    int place = seats.indexOf(seat);
    for (int reach = (degree + 1) / 2, n = place - reach; n <= place + reach; n++) {
      holders.add(seats.get(Math.floorMod(n, seats.size())));
    }
    return holders;
  }

  /** 0 if no ring is both safe and likely to finish. */
  private static int sparseDegree(int size) {
    for (int degree = 2 * MIN_SURVIVORS; degree < size - 1; degree += 2) {
      int threshold = sparseThreshold(degree);
      double opened = tail(size - 1, (int) (COLLUDING * size), degree, 2 * threshold - degree - 1);
      double cutOff = Math.pow(COLLUDING + DROPPING, degree / 2.0);
      double lost = tail(size - 1, (int) (DROPPING * size), degree, degree + 1 - threshold);
      if (size * (opened + cutOff) <= EXPOSURE && size * lost <= ABANDONED) {
        return degree;
      }
    }
    return 0;
  }

  private static int sparseThreshold(int degree) {
    return 3 * (degree + 1) / 4 + 1;
  }

  /** The hypergeometric chance to draw at least {@code least} marked devices. */
  private static double tail(int population, int marked, int drawn, int least) {
    double ways = 0;
    for (int k = least; k <= Math.min(drawn, marked); k++) {
      ways += choose(marked, k) * choose(population - marked, drawn - k);
    }
    return ways / choose(population, drawn);
  }

  /** A double holds it for the largest group. */
  private static double choose(int n, int k) {
    double ways = 1;
    for (int taken = 0; taken < k; taken++) {
      ways *= Math.max(0, n - taken) / (taken + 1.0);
    }
    return ways;
  }
}
