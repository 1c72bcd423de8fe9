package org.fedkey.engine.decoder;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Resources;
import org.fedkey.engine.text.Language;

/**
 * What the decoder knows of one language. The build takes it from the language pack, whose files
 * {@code pack.py} describes. Any thread may use one.
 */
public final class Pack {
  /** The weights of the two steps of a verdict on a typed word. */
  static final class TapWeights {
    final Evidence ranking;
    final Evidence replacing;

    TapWeights(Json steps) {
      ranking = Evidence.weights(steps.get("ranking"));
      replacing = Evidence.weights(steps.get("replacing"));
    }
  }

  private static final Map<Language, Pack> LOADED = new HashMap<>();

  public final Keys keys;
  final Slips slips;
  final List<String> possessives;
  final Set<String> slang;
  final Set<String> foreign;
  final Set<String> ordinary;
  final Map<String, List<String>> confusions = new HashMap<>();
  final Map<String, String> contractions = new HashMap<>();
  final TapWeights withoutTouches;
  final TapWeights withTouches;
  final Map<String, Double> glideWeights = new HashMap<>();

  private Pack(Language language) {
    String resource = "languages/" + language.code + ".decoder.json";
    Json pack = Json.parse(Resources.read(resource), resource);
    keys = new Keys(pack.get("keys"));
    slips = new Slips(keys, pack.get("slips"));
    possessives = pack.get("possessives").texts();
    slang = new HashSet<>(pack.get("slang").texts());
    foreign = new HashSet<>(pack.get("foreign").texts());
    ordinary = new HashSet<>(pack.get("ordinary").texts());
    pack.get("confusions").fields().forEach((word, others) -> confusions.put(word, others.texts()));
    pack.get("contractions")
        .fields()
        .forEach((plain, word) -> contractions.put(plain, word.text()));
    Json weights = pack.get("weights");
    withoutTouches = new TapWeights(weights.get("keys"));
    withTouches = new TapWeights(weights.get("touches"));
    weights.get("glide").fields().forEach((name, value) -> glideWeights.put(name, value.number()));
  }

  public static synchronized Pack of(Language language) {
    return LOADED.computeIfAbsent(language, Pack::new);
  }
}
