package org.fedkey.app.keys;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Resources;

/** The letter keys of a language pack, as Python's {@code key_layouts.py} describes them. */
public final class Alphabet {
  private static final Map<String, Alphabet> LOADED = new ConcurrentHashMap<>();

  final List<String> rows = new ArrayList<>();

  /** Where each row begins, in key widths. The decoder counts on the keys being there. */
  final List<Float> indents = new ArrayList<>();

  private final Map<String, List<String>> accents = new HashMap<>();

  public Alphabet(Json keys) {
    for (Json row : keys.get("rows").items()) {
      indents.add((float) row.items().get(0).number());
      rows.add(row.items().get(1).text());
    }
    keys.get("long_press").fields().forEach((key, more) -> accents.put(key, more.texts()));
  }

  /** Returns the keys of an installed pack. Each is loaded once, and any thread may ask. */
  public static Alphabet of(String code) {
    return LOADED.computeIfAbsent(
        "languages/" + code + ".keys.json",
        name -> new Alphabet(Json.parse(Resources.read(name), name)));
  }

  List<String> accentsOf(String letter) {
    return accents.getOrDefault(letter, Collections.emptyList());
  }
}
