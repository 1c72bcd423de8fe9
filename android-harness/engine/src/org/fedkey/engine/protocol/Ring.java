package org.fedkey.engine.protocol;

import static org.fedkey.engine.Constants.Neighbours.FULL_GRAPH_UP_TO;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.fedkey.engine.Constants;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;

/**
 * Which devices share keys with each other, and how many shares rebuild a secret.
 *
 * <p>Both follow from the roster. The seats are shuffled into a ring, in which a device's
 * neighbours are the devices nearest to it. In a small group, that is every other device.
 */
final class Ring {
  static final int MIN_SURVIVORS = Constants.Neighbours.MIN_SURVIVORS;

  final int degree;

  /** The number of shares that rebuild a secret. */
  final int threshold;

  /** A device goes on only while this many of its holders are said to be in the round. */
  final int quorum;

  private final List<Integer> seats;

  Ring(int size, byte[] rosterDigest) {
    if (size <= FULL_GRAPH_UP_TO) {
      degree = size - 1;
      threshold = raised(Constants.Neighbours.RAISED_THRESHOLDS, size, 2 * size / 3 + 1);
    } else {
      degree = sparseDegree(size);
      threshold = 3 * (degree + 1) / 4 + 1;
    }
    quorum = Math.max(MIN_SURVIVORS, raised(Constants.Neighbours.RAISED_QUORUMS, size, threshold));
    Map<String, Integer> order = new TreeMap<>();
    for (int seat = 0; seat < size; seat++) {
      byte[] number = ByteBuffer.allocate(Integer.BYTES).putInt(seat).array();
      order.put(Bytes.hash(Bytes.join(rosterDigest, number)), seat);
    }
    seats = new ArrayList<>(order.values());
  }

  /** Returns the seats that hold shares of a seat's secrets: its neighbours and itself. */
  Set<Integer> holders(int seat) {
    Set<Integer> holders = new TreeSet<>();
    int place = seats.indexOf(seat);
    for (int reach = (degree + 1) / 2, n = place - reach; n <= place + reach; n++) {
      holders.add(seats.get(Math.floorMod(n, seats.size())));
    }
    return holders;
  }

  /** Returns the table's value for this group size, or {@code usual} if the table has none. */
  private static int raised(Json table, int size, int usual) {
    Json value = table.fields().get(Integer.toString(size));
    return value == null ? usual : value.whole();
  }

  private static int sparseDegree(int size) {
    for (int[] largestAndDegree : Constants.Neighbours.RING_DEGREES) {
      if (size <= largestAndDegree[0]) {
        return largestAndDegree[1];
      }
    }
    throw new IllegalArgumentException("a group of " + size + " is too large");
  }
}
