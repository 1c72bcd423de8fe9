package org.fedkey.engine.model;

import static org.fedkey.engine.Constants.Lexicon.MAX_ALPHABET;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.text.Language;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Redaction;
import org.fedkey.engine.text.Tokenizer;
import org.fedkey.engine.text.WordIndex;

/** The words that may be suggested, numbered in the order of their lower-case form. */
public final class Lexicon {
  private static final int ALPHABET_WORDS = 3000;

  public final WordIndex index;
  public final String[] spellings;
  public final boolean[] isPolite;
  public final List<String> alphabet;
  public final int[][] tokens;

  /** For each word, its line in the file, counted from 0. */
  public final int[] ranks;

  /** The file lists spellings, commonest first. */
  Lexicon(byte[] file, Tokenizer tokenizer, Language language) {
    Map<String, String> usual = new LinkedHashMap<>();
    String[] lines = Bytes.text(file).split("\\s+");
    for (String word : lines) {
      if (!word.isEmpty() && (Letters.isLetters(word) || !Redaction.looksSecret(word))) {
        usual.put(Letters.lower(word), word);
      }
    }
    index = new WordIndex(usual.keySet());
    alphabet = alphabetOf(new ArrayList<>(usual.keySet()));
    spellings = new String[usual.size()];
    isPolite = new boolean[usual.size()];
    tokens = new int[usual.size()][];
    for (int n = 0; n < spellings.length; n++) {
      String word = index.words[n];
      spellings[n] = usual.get(word);
      isPolite[n] = !language.isOffensive(word);
      tokens[n] = tokenizer.encodeWord(word);
    }
    ranks = new int[usual.size()];
    for (int rank = 0; rank < lines.length; rank++) {
      int number = index.number(Letters.lower(lines[rank]));
      if (number >= 0) {
        ranks[number] = rank;
      }
    }
  }

  private static List<String> alphabetOf(List<String> words) {
    Map<String, Integer> counts = new LinkedHashMap<>();
    String common = String.join("", words.subList(0, Math.min(words.size(), ALPHABET_WORDS)));
    common
        .codePoints()
        .forEach(c -> counts.merge(new String(Character.toChars(c)), 1, Integer::sum));
    List<String> letters = new ArrayList<>(counts.keySet());
    letters.sort((a, b) -> counts.get(b) - counts.get(a));
    letters = new ArrayList<>(letters.subList(0, Math.min(letters.size(), MAX_ALPHABET)));
    letters.removeIf(letter -> Letters.isDigits(letter) || letter.equals("'"));
    return letters;
  }
}
