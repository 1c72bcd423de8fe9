package org.fedkey.engine.text;

import static org.fedkey.engine.Constants.Typos.DOUBLED;
import static org.fedkey.engine.Constants.Typos.MISSING;
import static org.fedkey.engine.Constants.Typos.MISSING_ACCENT;
import static org.fedkey.engine.Constants.Typos.MISSING_APOSTROPHE;
import static org.fedkey.engine.Constants.Typos.MISSING_DOUBLE;
import static org.fedkey.engine.Constants.Typos.NEIGHBOUR;
import static org.fedkey.engine.Constants.Typos.OTHER;
import static org.fedkey.engine.Constants.Typos.STRAY_NEIGHBOUR;
import static org.fedkey.engine.Constants.Typos.SWAPPED;

import java.text.Normalizer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.Constants;

/** What a typed word may have been meant as, and how likely a finger is to make each slip. */
public final class Typos {
  public static final float VOWEL = Constants.Typos.VOWEL;

  private Typos() {}

  /** Maps each string that one slip turns into {@code typed} to the likeliest slip's chance. */
  public static Map<String, Float> meant(String typed, List<String> alphabet, Language language) {
    Map<String, Float> meant = new HashMap<>();
    for (int n = 0; n <= Letters.count(typed); n++) {
      String head = Letters.first(typed, n);
      String here = Letters.first(typed.substring(head.length()), 1);
      String tail = typed.substring(head.length() + here.length());
      String next = Letters.first(tail, 1);
      if (!head.isEmpty() && !here.isEmpty()) {
        meant.merge(head + "'" + here + tail, MISSING_APOSTROPHE, Math::max);
      }
      for (String letter : alphabet) {
        boolean same = letter.equals(here);
        meant.merge(head + letter + here + tail, same ? MISSING_DOUBLE : MISSING, Math::max);
        if (!here.isEmpty() && !same) {
          meant.merge(head + letter + tail, mistaken(letter, here, language), Math::max);
        }
      }
      if (!here.isEmpty()) {
        meant.merge(head + tail, stray(language, here, Letters.last(head, 1), next), Math::max);
      }
      if (!next.isEmpty() && !next.equals(here)) {
        meant.merge(head + next + here + tail.substring(next.length()), SWAPPED, Math::max);
      }
    }
    return meant;
  }

  private static float mistaken(String meant, String typed, Language language) {
    boolean mayBeAccented = meant.charAt(0) > 127;
    if (mayBeAccented && Normalizer.normalize(meant, Normalizer.Form.NFD).startsWith(typed)) {
      return MISSING_ACCENT;
    }
    boolean vowels = language.vowels.contains(meant) && language.vowels.contains(typed);
    float byEar = vowels ? VOWEL : OTHER;
    float[] a = language.keys.get(meant);
    float[] b = language.keys.get(typed);
    if (a == null || b == null) {
      return byEar;
    }
    double squared = (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]);
    return Math.max(byEar, (float) (NEIGHBOUR * Math.exp(1.5 * (1 - squared))));
  }

  private static float stray(Language language, String letter, String... around) {
    if (Arrays.asList(around).contains(letter)) {
      return DOUBLED;
    }
    for (String other : around) {
      if (!other.isEmpty() && mistaken(other, letter, language) > NEIGHBOUR / 2) {
        return STRAY_NEIGHBOUR;
      }
    }
    return OTHER;
  }
}
