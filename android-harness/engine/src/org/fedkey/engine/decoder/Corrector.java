package org.fedkey.engine.decoder;

import static org.fedkey.engine.Constants.Decoder.FOREIGN_SHARE;
import static org.fedkey.engine.Constants.Decoder.RECENT_WORDS;
import static org.fedkey.engine.Constants.Decoder.STRETCHED;
import static org.fedkey.engine.Constants.Decoder.SURE;
import static org.fedkey.engine.Constants.Decoder.SURE_OF_TYPO;
import static org.fedkey.engine.Constants.Decoder.WORD_LIKE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.fedkey.engine.decoder.Evidence.Feature;
import org.fedkey.engine.text.Letters;

/**
 * Weighs a typed word against its other readings. A softmax ranks those readings, and a logistic
 * regression then decides whether the best of them was meant.
 */
final class Corrector {
  private final WordLists lists;
  private final Pack pack;
  private final LetterModel letterModel;
  private final Context context;
  private final String typed;
  private final String word; // in lower case
  private Candidate best; // set by chanceOfBest

  Corrector(WordLists lists, LetterModel letterModel, Context context, String typed) {
    this.lists = lists;
    this.letterModel = letterModel;
    this.context = context;
    this.typed = typed;
    pack = lists.pack;
    word = Letters.lower(typed);
  }

  /** Returns what replaces the word when it ends, or null. Each whole reading has a chance. */
  String replacement(List<Candidate> whole, double[] chances, boolean hasTouches) {
    Pack.TapWeights weights = hasTouches ? pack.withTouches : pack.withoutTouches;
    if (isProtected(hasTouches) || chanceOfBest(whole, chances, weights) < SURE) {
      return tidied();
    }
    // An accent takes a long press, so a word that has one was meant to have one.
    boolean losesAccent = pack.keys.hasAccent(typed) && !pack.keys.hasAccent(best.spelling);
    return lists.isOffered(best.text) && !losesAccent ? Capitals.like(typed, best.spelling) : null;
  }

  /** Returns whether the word is unlisted, and so like a listed one that it is surely a typo. */
  boolean isTypo() {
    if (lists.find(word) != null || isProtected(false)) {
      return false;
    }
    List<Candidate> whole = lists.tapped(word, Collections.emptyList()).whole;
    return chanceOfBest(whole, lists.chances(context, whole), pack.withoutTouches) >= SURE_OF_TYPO;
  }

  /** Returns whether the letters of the word stay as they are, whatever the odds. */
  private boolean isProtected(boolean hasTouches) {
    return !WORD_LIKE.matcher(word).matches()
        || Capitals.hasInnerOne(typed)
        // Only the touches can show that a lone letter or slang is a slip.
        || (!hasTouches && (Letters.count(word) == 1 || pack.slang.contains(word)))
        || lists.isExtra(word)
        || !lists.mayOffer.test(word)
        // "sooo" is stretched on purpose, while "willl" is a slip.
        || (STRETCHED.matcher(word).find() && !isTripledByASlip());
  }

  private boolean isTripledByASlip() {
    Candidate doubled = lists.find(STRETCHED.matcher(word).replaceFirst("$1$1"));
    Candidate single = lists.find(STRETCHED.matcher(word).replaceFirst("$1"));
    return doubled != null && (single == null || single.rank > doubled.rank);
  }

  /** Returns the word with its usual apostrophe or capitals if it lacks them, or else null. */
  private String tidied() {
    if (shareBefore(pack.foreign::contains) >= FOREIGN_SHARE) {
      return null;
    }
    if (pack.contractions.containsKey(word) && !isProtected(false)) {
      return Capitals.like(typed, pack.contractions.get(word));
    }
    Candidate listed = lists.find(word);
    if (listed == null) {
      return null;
    }
    String usual = pack.ordinary.contains(word) ? word : listed.spelling;
    String mended = Capitals.mended(typed, usual, listed.frequency);
    return mended.equals(typed) ? null : mended;
  }

  /** Returns the share of the last words that no vocabulary holds, and that pass a test. */
  private double shareBefore(Predicate<String> test) {
    int size = context.before.size();
    List<String> recent =
        new ArrayList<>(context.before.subList(Math.max(0, size - RECENT_WORDS), size));
    recent.removeIf(earlier -> !Letters.isLetters(earlier));
    long passed = recent.stream().filter(it -> lists.find(it) == null && test.test(it)).count();
    return passed / (recent.size() + 1.0);
  }

  /** Finds the best reading that differs from the word, and returns the chance that it is meant. */
  private double chanceOfBest(List<Candidate> whole, double[] chances, Pack.TapWeights weights) {
    Candidate itself = !whole.isEmpty() && whole.get(0).text.equals(word) ? whole.get(0) : null;
    int first = itself == null ? 0 : 1;
    if (first == whole.size()) {
      return 0;
    }
    Evidence[] evidence = new Evidence[whole.size()];
    double[] scores = new double[whole.size()];
    int place = first;
    for (int n = first; n < scores.length; n++) {
      evidence[n] = ofOther(whole.get(n), chances[n], itself, chances[0]);
      scores[n] = evidence[n].score(weights.ranking);
      place = scores[n] > scores[place] ? n : place;
    }
    double top = scores[place];
    double total = Arrays.stream(scores, first, scores.length).map(it -> Math.exp(it - top)).sum();
    best = whole.get(place);
    double logOdds =
        evidence[place].set(Feature.SHARE, -Math.log(total)).score(weights.replacing)
            - asTyped(itself, chances[0]).score(weights.replacing);
    return (1 + Math.tanh(logOdds / 2)) / 2;
  }

  /** Returns the evidence for the word as typed. {@code itself} is null if it is not listed. */
  private Evidence asTyped(Candidate itself, double chance) {
    boolean hasCapital = Capitals.startsWithOne(typed);
    Evidence evidence =
        new Evidence()
            .set(Feature.INNER_CAPITAL, hasCapital && !context.opensSentence)
            .set(Feature.SLANG, pack.slang.contains(word))
            .set(Feature.FOREIGN, pack.foreign.contains(word))
            .set(Feature.AFTER_FOREIGN, shareBefore(pack.foreign::contains))
            .set(
                Feature.AFTER_UNKNOWN,
                shareBefore(it -> !pack.foreign.contains(it) && !lists.isSpeltRight(it)));
    if (itself != null) {
      return evidence
          .set(Feature.CONTEXT, chance)
          .set(Feature.FREQUENCY, Math.log(itself.frequency));
    }
    return evidence
        .set(Feature.UNLISTED, true)
        .set(Feature.IN_DICTIONARY, lists.isSpeltRight(word))
        .set(Feature.LETTERS, Costs.inNats(letterModel.cost(word)))
        .set(Feature.LENGTH, Letters.count(word))
        .set(Feature.SHORT, Letters.count(word) <= 3)
        .set(Feature.OPENING_CAPITAL, hasCapital && context.opensSentence);
  }

  private Evidence ofOther(Candidate other, double chance, Candidate itself, double ownChance) {
    double frequency = Math.log(other.frequency);
    boolean marks = lists.onlyAddsMarks(word, other.text);
    boolean isFirstWord = context.before.isEmpty();
    Evidence evidence =
        new Evidence()
            .set(Feature.CONTEXT, chance)
            .set(Feature.FREQUENCY, frequency)
            .set(Feature.SLIPS, other.nats)
            .set(Feature.SLIPS_PER_LETTER, other.nats / Letters.count(word))
            .set(Feature.FIRST_WORD, isFirstWord)
            .set(Feature.FIRST_WORD_CONTEXT, isFirstWord ? chance - frequency : 0)
            .set(Feature.SPLIT, other.text.contains(" "))
            .set(Feature.FIRST_LETTER, !firstKey(other.text).equals(firstKey(word)))
            .set(Feature.NAME, !Capitals.startsWithOne(typed) && !Letters.isLower(other.spelling));
    if (itself == null) {
      return evidence.set(Feature.MARKS, marks);
    } else if (!marks) {
      return evidence.set(Feature.REAL_WORD, true).set(Feature.REAL_WORD_SLIPS, other.nats);
    }
    return evidence
        .set(Feature.REAL_WORD_MARKS, true)
        .set(Feature.MARKS_CONTEXT, chance - ownChance)
        .set(Feature.MARKS_FREQUENCY, frequency - Math.log(itself.frequency));
  }

  private String firstKey(String text) {
    return pack.keys.plain(Letters.first(text, 1));
  }
}
