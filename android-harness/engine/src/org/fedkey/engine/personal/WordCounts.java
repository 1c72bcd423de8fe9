package org.fedkey.engine.personal;

import static org.fedkey.engine.Constants.WordCounts.DISTINCT_PER_USE;
import static org.fedkey.engine.Constants.WordCounts.USES_IN_A_MESSAGE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Unit;
import org.fedkey.engine.text.WordIndex;

/**
 * A person's history as numbers: how often they use each word, and how they spell their own. Words
 * of the lexicon have the lexicon's numbers. The next number marks the end of a message, or a
 * repeat that does not count. Higher numbers stand for all other units.
 */
public final class WordCounts {
  /** A message, as it is kept between updates. */
  private static final class Encoded {
    int[] numbers;
    final List<Runnable> notes = new ArrayList<>(); // each notes the spelling of an unlisted unit
  }

  /** How the person types their own words and emoji. */
  public final Map<String, String> spellings = new HashMap<>();

  /** The words that the person uses and the lexicon lacks. */
  public WordIndex own;

  int[] history; // a number for each unit, and for the end of each message
  int[] sizes; // of each message in the history
  int[] uses; // by number
  int[] ownNumbers;

  private final WordIndex lexicon;
  private final int end;
  private final Map<String, Integer> others = new HashMap<>();
  private final Set<String> emoji = new HashSet<>();
  private Map<String, Encoded> encoded = new HashMap<>();

  /** Call {@link #update} and {@link #chooseOwn} before anything else. */
  public WordCounts(WordIndex lexicon) {
    this.lexicon = lexicon;
    end = lexicon.words.length;
  }

  /** Replaces the history with these messages, which come oldest first. */
  public void update(List<String> messages) {
    Map<String, Encoded> old = encoded;
    encoded = new HashMap<>();
    sizes = new int[messages.size()];
    for (int n = 0; n < sizes.length; n++) {
      String text = messages.get(n);
      Encoded message =
          encoded.computeIfAbsent(text, t -> old.containsKey(t) ? old.get(t) : encode(t));
      message.notes.forEach(Runnable::run); // for a repeated message too, as the last use decides
      sizes[n] = message.numbers.length;
    }
    history = new int[Arrays.stream(sizes).sum()];
    for (int n = 0, at = 0; n < sizes.length; at += sizes[n++]) {
      System.arraycopy(encoded.get(messages.get(n)).numbers, 0, history, at, sizes[n]);
    }
    uses = new int[end + 1 + others.size()];
    for (int number : history) {
      uses[number]++;
    }
  }

  /** Chooses which of the history's unlisted words are the person's own. */
  public void chooseOwn(Predicate<String> isOwn) {
    List<String> words = new ArrayList<>(spellings.keySet());
    words.removeIf(word -> emoji.contains(word) || uses(word) == 0 || !isOwn.test(word));
    own = new WordIndex(words);
    ownNumbers = Arrays.stream(own.words).mapToInt(others::get).toArray();
  }

  /** Returns the number of units in the history, with one for the end of each message. */
  public int length() {
    return history.length;
  }

  public int uses(String unit) {
    int number = number(unit);
    return number < 0 ? 0 : uses[number];
  }

  /** Returns a unit's number, or -1 if it is neither listed nor has been in the history. */
  int number(String unit) {
    int known = lexicon.number(unit);
    return known >= 0 ? known : others.getOrDefault(unit, -1);
  }

  private Encoded encode(String text) {
    List<Unit> units = Text.split(text);
    String plain = Text.normalize(text);
    Encoded message = new Encoded();
    message.numbers = new int[1 + units.size()];
    message.numbers[units.size()] = end;
    for (int n = 0; n < units.size(); n++) {
      Unit unit = units.get(n);
      if (lexicon.number(unit.text) < 0) {
        others.putIfAbsent(unit.text, end + 1 + others.size());
        String typed = plain.substring(unit.start, unit.end);
        message.notes.add(spellingNote(unit, typed, units.subList(0, n)));
      }
      message.numbers[n] = number(unit.text);
    }
    limitRepeats(message.numbers, units.size());
    return message;
  }

  /** Blanks out a message's surplus repeats, or one paste would fill every strip. */
  private void limitRepeats(int[] numbers, int length) {
    Map<Integer, Integer> seen = new HashMap<>();
    int[] usesSoFar = new int[length];
    Arrays.setAll(usesSoFar, n -> seen.merge(numbers[n], 1, Integer::sum));
    int limit = USES_IN_A_MESSAGE + seen.size() / DISTINCT_PER_USE;
    for (int n = 0; n < length; n++) {
      if (usesSoFar[n] > limit) {
        numbers[n] = end;
      }
    }
  }

  private Runnable spellingNote(Unit unit, String typed, List<Unit> before) {
    if (unit.kind == Unit.Kind.EMOJI) {
      emoji.add(unit.text);
      String form = Text.skinToned(typed);
      return () -> spellings.compute(unit.text, (bare, earlier) -> form);
    }
    if (unit.kind != Unit.Kind.WORD || Letters.isDigits(unit.text)) {
      return () -> {};
    }
    // A capital marks a name only within a sentence, and not in an all-caps word.
    boolean telling = !Text.opensSentence(before) && !Letters.isUpper(typed);
    return () -> spellings.merge(unit.text, typed, (earlier, now) -> telling ? now : earlier);
  }
}
