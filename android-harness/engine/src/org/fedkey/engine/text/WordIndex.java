package org.fedkey.engine.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;

/** A sorted list of words, which can be searched by whole word or by prefix. */
public final class WordIndex {
  public final String[] words;
  private final Map<String, Integer> numbers = new HashMap<>();

  public WordIndex(Collection<String> all) {
    words = all.toArray(new String[0]);
    Arrays.sort(words);
    for (String word : words) {
      numbers.put(word, numbers.size());
    }
  }

  /** Returns the word's index, or -1 if it is not in the list. */
  public int number(String word) {
    return numbers.getOrDefault(word, -1);
  }

  /** Returns the index of the first word that begins with the prefix, if any does. */
  public int first(String prefix) {
    return place(prefix);
  }

  /** Returns the index after the last word that begins with the prefix. */
  public int end(String prefix) {
    return place(prefix + '\uffff');
  }

  /** Returns the words that begin so and score highest, best first. Ties go to the earlier. */
  public List<Integer> best(String prefix, int count, IntToDoubleFunction score) {
    List<Integer> best = new ArrayList<>();
    for (int n = first(prefix), end = end(prefix); n < end; n++) {
      int place = best.size();
      while (place > 0 && score.applyAsDouble(n) > score.applyAsDouble(best.get(place - 1))) {
        place--;
      }
      if (place < count) {
        best.add(place, n);
        best.subList(Math.min(count, best.size()), best.size()).clear();
      }
    }
    return best;
  }

  private int place(String word) {
    int found = Arrays.binarySearch(words, word);
    return found < 0 ? -found - 1 : found;
  }
}
