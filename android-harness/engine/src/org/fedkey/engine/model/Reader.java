package org.fedkey.engine.model;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Caches recent readings, because while someone types, each text continues an earlier one. */
public final class Reader {
  private static final int REMEMBERED = 8;

  private final Network network;
  private final Map<List<Integer>, Network.Reading> recent = new LinkedHashMap<>(16, 1, true);

  public Reader(Network network) {
    this.network = network;
  }

  public Network.Reading read(List<Integer> tokens) {
    int known = tokens.size();
    while (known > 0 && !recent.containsKey(tokens.subList(0, known))) {
      known--;
    }
    Network.Reading reading = recent.get(tokens.subList(0, known));
    if (known < tokens.size()) {
      reading = network.read(tokens.subList(known, tokens.size()), reading);
      recent.put(tokens, reading);
    }
    if (recent.size() > REMEMBERED) {
      recent.remove(recent.keySet().iterator().next());
    }
    return reading;
  }
}
