package org.fedkey.engine.typing;

import static org.fedkey.engine.Constants.WordCounts.DEFERENCE;
import static org.fedkey.engine.Constants.WordCounts.DEFERENCE_PER_WORD;
import static org.fedkey.engine.Constants.WordCounts.DISCOUNT;
import static org.fedkey.engine.Constants.WordCounts.HALF_LIFE;
import static org.fedkey.engine.Constants.WordCounts.ORDERS;
import static org.fedkey.engine.Constants.WordCounts.USES_TO_LEARN;
import static org.fedkey.engine.Constants.WordCounts.WORD_SHARE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.fedkey.engine.Constants;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Unit;
import org.fedkey.engine.text.WordIndex;

/**
 * A person's n-gram counts: which words followed the last one, two and three words. Recent text
 * counts for more. {@code word_counts.py} explains the method.
 */
final class WordCounts {
  private static final float TRUST = Constants.Personal.TRUSTS[0];

  /** A word's chance is {@code model} × the neural model's chance + its entry here. */
  static final class Leaning {
    float model;
    float[] known; // begins with the words of the lexicon
    float[] own;
  }

  /** How the person types their own words and emoji. */
  final Map<String, String> spellings = new HashMap<>();

  /** The words that the person uses and the lexicon lacks. */
  WordIndex own;

  private final WordIndex lexicon;
  private final int start; // the history's numbers are the lexicon's, this, then any other unit's
  private final Map<String, Integer> others = new HashMap<>();
  private final Set<String> emoji = new HashSet<>();
  private Map<String, int[]> encoded = new HashMap<>();
  private int[] history;
  private float[] weights;
  private int[] uses;
  private float[] shares;
  private List<String> lastContext;
  private Leaning lastLeaning;

  WordCounts(WordIndex lexicon, List<String> messages) {
    this.lexicon = lexicon;
    start = lexicon.words.length;
    update(messages);
  }

  /** Replaces the history with these messages, which come oldest first. */
  void update(List<String> messages) {
    Map<String, int[]> old = encoded;
    encoded = new HashMap<>();
    lastContext = null;
    int length = ORDERS + 1;
    for (String text : messages) {
      length +=
          encoded.computeIfAbsent(text, t -> old.containsKey(t) ? old.get(t) : encode(t)).length;
    }
    history = new int[length];
    Arrays.fill(history, start);
    int at = ORDERS;
    for (String text : messages) {
      int[] numbers = encoded.get(text);
      System.arraycopy(numbers, 0, history, at, numbers.length);
      at += numbers.length;
    }
    count();
    List<String> words = new ArrayList<>(spellings.keySet());
    words.removeIf(word -> emoji.contains(word) || uses(word) < USES_TO_LEARN);
    own = new WordIndex(words);
  }

  int uses(String unit) {
    int number = number(unit);
    return number < 0 ? 0 : uses[number];
  }

  /**
   * Returns how the counts shift the next word's probabilities. The last answer is cached, as all
   * the letters of a word have the same context.
   */
  Leaning leaning(List<Unit> units) {
    List<String> context = new ArrayList<>();
    units.forEach(unit -> context.add(unit.text));
    if (!context.equals(lastContext)) {
      lastLeaning = leaningAfter(context);
      lastContext = context;
    }
    return lastLeaning;
  }

  private Leaning leaningAfter(List<String> context) {
    Leaning leaning = new Leaning();
    float[] extra = new float[shares.length];
    for (int n = 0; n < extra.length; n++) {
      extra[n] = shares[n] * WORD_SHARE * (n < start ? TRUST : Math.max(1, TRUST));
    }
    leaning.model = 1 - WORD_SHARE * TRUST;
    int[] places = null; // just after each earlier use of the context's last few units
    int found = history.length - 1;
    for (int order = 1; order <= Math.min(ORDERS, context.size() + 1) && TRUST > 0; order++) {
      int number = order > context.size() ? start : number(context.get(context.size() - order));
      int[] kept = new int[number < 0 ? 0 : Math.min(found, uses[number])];
      int count = 0;
      for (int n = 0; n < found; n++) {
        int place = places == null ? n + 1 : places[n];
        if (place >= order && history[place - order] == number) {
          kept[count++] = place;
        }
      }
      if (count == 0) {
        break;
      }
      places = kept;
      found = count;
      leaning.model *= mix(extra, places, found);
    }
    leaning.known = extra;
    leaning.own = new float[own.words.length];
    for (int n = 0; n < own.words.length; n++) {
      leaning.own[n] = extra[others.get(own.words[n])];
    }
    return leaning;
  }

  /**
   * Shifts {@code extra} towards the words at these places in the history. Returns the share of
   * probability that is left for shorter contexts.
   */
  private float mix(float[] extra, int[] places, int found) {
    float[] counts = new float[extra.length];
    int different = 0;
    double total = 0;
    for (int n = 0; n < found; n++) {
      different += counts[history[places[n]]] == 0 ? 1 : 0;
      counts[history[places[n]]] += weights[places[n]];
      total += weights[places[n]];
    }
    double deference = (DEFERENCE + DEFERENCE_PER_WORD * different) / TRUST;
    float share = (float) (1 / (total + deference));
    float left = 1;
    for (int n = 0; n < counts.length; n++) {
      counts[n] = counts[n] > DISCOUNT ? (counts[n] - DISCOUNT) * share : 0;
      left -= counts[n];
    }
    for (int n = 0; n < extra.length; n++) {
      extra[n] = extra[n] * left + counts[n];
    }
    return left;
  }

  private void count() {
    weights = new float[history.length];
    uses = new int[start + 1 + others.size()];
    shares = new float[uses.length];
    double total = 0;
    double fading = Math.pow(2, -1.0 / HALF_LIFE);
    double weight = 1;
    for (int n = history.length - 1; n >= 0; n--, weight *= fading) {
      weights[n] = (float) weight;
      total += weight;
    }
    for (int n = 0; n < history.length; n++) {
      uses[history[n]]++;
      shares[history[n]] += (float) (weights[n] / total);
    }
  }

  private int number(String unit) {
    int known = lexicon.number(unit);
    return known >= 0 ? known : others.getOrDefault(unit, -1);
  }

  private int[] encode(String text) {
    List<Unit> units = Text.split(text);
    String plain = Text.normalize(text);
    int[] numbers = new int[1 + units.size()];
    numbers[0] = start;
    for (int n = 0; n < units.size(); n++) {
      Unit unit = units.get(n);
      if (lexicon.number(unit.text) < 0) {
        others.putIfAbsent(unit.text, start + 1 + others.size());
        noteSpelling(unit, plain.substring(unit.start, unit.end), units.subList(0, n));
      }
      numbers[1 + n] = number(unit.text);
    }
    return numbers;
  }

  private void noteSpelling(Unit unit, String typed, List<Unit> before) {
    if (unit.kind == Unit.Kind.EMOJI) {
      emoji.add(unit.text);
      spellings.compute(unit.text, (bare, earlier) -> Text.skinToned(typed));
    } else if (unit.kind == Unit.Kind.WORD && !Letters.isDigits(unit.text)) {
      // A capital marks a name only within a sentence, and not in an all-caps word.
      boolean telling = !Text.opensSentence(before) && !Letters.isUpper(typed);
      spellings.merge(unit.text, typed, (earlier, now) -> telling ? now : earlier);
    }
  }
}
