package org.fedkey.engine.text;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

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

  /** Raises the entry of each word that begins with the prefix to at least {@code value}. */
  public void raise(float[] entries, String prefix, float value) {
    int first = place(prefix);
    if (first < words.length && words[first].startsWith(prefix)) {
      for (int n = first, end = place(prefix + '\uffff'); n < end; n++) {
        entries[n] = Math.max(entries[n], value);
      }
    }
  }

  private int place(String word) {
    int found = Arrays.binarySearch(words, word);
    return found < 0 ? -found - 1 : found;
  }
}
