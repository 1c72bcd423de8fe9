package org.fedkey.engine.typing;

import static org.fedkey.engine.Constants.Predictor.COMPLETED_DESPITE_A_SLIP_FROM;
import static org.fedkey.engine.Constants.Predictor.CORRECTED_LENGTHS;
import static org.fedkey.engine.Constants.Predictor.SURE;
import static org.fedkey.engine.Constants.Predictor.UNFINISHED;
import static org.fedkey.engine.Constants.Predictor.UNLISTED_LETTER;
import static org.fedkey.engine.Constants.Predictor.UNLISTED_LETTERS;
import static org.fedkey.engine.Constants.Predictor.UNLISTED_WORD;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.model.Lexicon;
import org.fedkey.engine.model.Network;
import org.fedkey.engine.model.Ranking;
import org.fedkey.engine.model.Reader;
import org.fedkey.engine.model.Search;
import org.fedkey.engine.model.Task;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Typos;
import org.fedkey.engine.text.Unit;
import org.fedkey.engine.text.WordIndex;

/** The likeliest words at one place in a text, given the letters typed there so far. */
final class Predictor {
  private static final class Word {
    final float score;
    final String spelling;

    Word(float score, String spelling) {
      this.score = score;
      this.spelling = spelling;
    }
  }

  /** A place in a text, with the letters typed there, in lower case. */
  final class Place {
    private final Network.Reading reading;
    private final WordCounts.Leaning leaning;
    private final String typed;
    private final Map<String, Float> meant;

    Place(List<Unit> context, String typed) {
      reading = reader.read(bundle.tokenizer.encode(context));
      leaning = wordCounts.leaning(context);
      this.typed = typed;
      boolean corrected = Arrays.binarySearch(CORRECTED_LENGTHS, Letters.count(typed)) >= 0;
      meant =
          corrected && !Letters.isDigits(typed)
              ? Typos.meant(typed, lexicon.alphabet, bundle.language)
              : Collections.emptyMap();
    }

    /** Returns next words, or completions and corrections. */
    List<String> words() {
      List<String> words = new ArrayList<>();
      best(false).forEach(word -> words.add(word.spelling));
      return words;
    }

    /** Returns the correction of a finished word, or null unless one candidate is sure. */
    String correction() {
      if (isSpeltRight(typed) || bundle.dictionary().isEmpty()) {
        return null;
      }
      List<Word> found = best(true);
      int letters = Math.min(Letters.count(typed), UNLISTED_LETTERS);
      double total = UNLISTED_WORD * Math.pow(UNLISTED_LETTER, letters);
      for (Word word : found) {
        total += word.score;
      }
      return !found.isEmpty() && found.get(0).score >= SURE * total ? found.get(0).spelling : null;
    }

    private List<Word> best(boolean whole) {
      float[] fits = fits(lexicon.index, whole);
      for (int word : barred) {
        fits[word] = 0;
      }
      List<Word> found = new ArrayList<>();
      for (Search.Choice choice :
          Search.likeliest(lexicon, network, reading, fits, leaning.model, leaning.known)) {
        found.add(new Word(choice.score(), lexicon.spellings[choice.word]));
      }
      float floor = found.size() == Ranking.SHOWN ? found.get(found.size() - 1).score : 0;
      float[] own = fits(wordCounts.own, whole);
      for (int n = 0; n < own.length; n++) {
        String word = wordCounts.own.words[n];
        if (own[n] * leaning.own[n] > floor && mayOffer(word)) {
          found.add(new Word(own[n] * leaning.own[n], wordCounts.spellings.get(word)));
        }
      }
      found.sort((a, b) -> Float.compare(b.score, a.score));
      return found.subList(0, Math.min(found.size(), Ranking.SHOWN));
    }

    /** Returns, for each word, the chance of typing these letters if that word was meant. */
    private float[] fits(WordIndex index, boolean whole) {
      float[] fits = new float[index.words.length];
      boolean completes = !whole && Letters.count(typed) >= COMPLETED_DESPITE_A_SLIP_FROM;
      meant.forEach(
          (word, chance) -> {
            if (completes && chance >= Typos.VOWEL) {
              index.raise(fits, word, chance * UNFINISHED);
            }
            int number = index.number(word);
            if (number >= 0) {
              fits[number] = Math.max(fits[number], chance);
            }
          });
      if (!whole) {
        index.raise(fits, typed, 1);
      }
      return fits;
    }
  }

  final Bundle bundle;
  final WordCounts wordCounts;
  private final Lexicon lexicon;
  private final Network network;
  private final Reader reader;
  private final boolean offensive;
  private final Predicate<String> forgotten;
  private final List<Integer> barred = new ArrayList<>(); // words of the lexicon

  Predictor(Bundle bundle, WordCounts wordCounts, boolean offensive, Predicate<String> forgotten) {
    this.bundle = bundle;
    this.wordCounts = wordCounts;
    this.offensive = offensive;
    this.forgotten = forgotten;
    lexicon = bundle.lexicon;
    network = bundle.network(Task.WORD);
    reader = new Reader(network);
    for (int n = 0; n < lexicon.isPolite.length; n++) {
      if (!(lexicon.isPolite[n] || offensive) || forgotten.test(lexicon.index.words[n])) {
        barred.add(n);
      }
    }
  }

  boolean isSpeltRight(String word) {
    String stem = bundle.language.stem(word);
    return isListed(word)
        || isListed(stem)
        || bundle.language.isOffensive(word)
        || bundle.dictionary().contains(stem);
  }

  /** Returns whether a word in lower case, or a bare emoji, may be suggested. */
  boolean mayOffer(String word) {
    return (offensive || !bundle.language.isOffensive(word)) && !forgotten.test(word);
  }

  private boolean isListed(String word) {
    return lexicon.index.number(word) >= 0 || wordCounts.own.number(word) >= 0;
  }
}
