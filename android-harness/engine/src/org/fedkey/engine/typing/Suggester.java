package org.fedkey.engine.typing;

import static org.fedkey.engine.Constants.Strip.CONTEXT_UNITS;
import static org.fedkey.engine.Constants.Strip.MAX_CONTEXT_TOKENS;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.fedkey.engine.Constants;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Redaction;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Typed;
import org.fedkey.engine.text.Unit;

/** Suggests the next word after a space or a mark, and otherwise completions and corrections. */
final class Suggester {
  static final int CONTEXT_CHARACTERS = Constants.Strip.CONTEXT_CHARACTERS;

  private final Predictor predictor;
  private final EmojiChooser chooser;

  Suggester(Predictor predictor) {
    this.predictor = predictor;
    chooser = new EmojiChooser(predictor);
  }

  Suggestions suggest(String text) {
    String line = Letters.last(text, CONTEXT_CHARACTERS);
    line = Letters.whole(line.substring(line.lastIndexOf('\n') + 1));
    String plain = Redaction.withoutSecrets(new Typed(Text.normalize(line))).text;
    List<Unit> units = Text.split(plain);
    // "don'" is on its way to "don't", although it splits into a word and a mark.
    List<Unit> ending = plain.endsWith("'") ? Text.split(plain + "a") : units;
    Unit last = ending.isEmpty() ? null : ending.get(ending.size() - 1);
    boolean touches = last != null && last.end >= plain.length();
    if (touches && last.kind == Unit.Kind.GAP) {
      return Suggestions.NONE;
    }
    int from = touches && last.kind == Unit.Kind.WORD ? last.start : plain.length();
    String typed = plain.substring(from);
    List<Unit> context = new ArrayList<>(units);
    context.removeIf(unit -> unit.start >= from);
    boolean opens = Text.opensSentence(context);
    Predictor.Place place = predictor.new Place(recent(context), Letters.lower(typed));
    List<String> words = place.words();
    String sure = isCorrectable(plain.substring(0, from), typed, opens) ? place.correction() : null;
    if (sure != null) {
      int shown = Math.max(1, words.size());
      words.remove(sure);
      words.add(0, sure);
      words.subList(shown, words.size()).clear();
    }
    words.replaceAll(word -> withCapitals(word, typed, opens));
    boolean finished =
        !units.isEmpty() && (typed.isEmpty() || predictor.isSpeltRight(Letters.lower(typed)));
    List<String> emoji =
        finished ? chooser.choose(recent(units), text) : Collections.emptyList();
    return new Suggestions(words, emoji, sure != null, asGiven(line, typed));
  }

  private List<Unit> recent(List<Unit> units) {
    int first = units.size();
    for (int tokens = 0; first > Math.max(0, units.size() - CONTEXT_UNITS); first--) {
      tokens += predictor.bundle.tokenizer.encode(units.get(first - 1)).length;
      if (tokens > MAX_CONTEXT_TOKENS) {
        break;
      }
    }
    return units.subList(first, units.size());
  }

  /** Returns false for a name, an abbreviation, a quotation's end, a tag, a path or a compound. */
  private static boolean isCorrectable(String before, String typed, boolean opens) {
    boolean attached = !" \t\"'([".contains(Letters.last(before, 1)) || typed.endsWith("'");
    String cased = opens ? typed.substring(Letters.first(typed, 1).length()) : typed;
    return !attached && Letters.isLower(cased);
  }

  private static String withCapitals(String word, String typed, boolean opens) {
    if (Letters.capitals(typed) > 1 && Letters.isUpper(typed)) {
      return Letters.upper(word);
    }
    boolean capital = typed.isEmpty() ? opens : Letters.isUpper(Letters.first(typed, 1));
    String first = Letters.first(word, 1);
    return capital && Letters.isLower(word)
        ? Letters.upper(first) + word.substring(first.length())
        : word;
  }

  /** Returns the end of the line as it was given, before it was normalised to {@code typed}. */
  private static String asGiven(String line, String typed) {
    for (int n = line.length(); n >= 0; n--) {
      if (Text.normalize(line.substring(n)).equals(typed)) {
        return line.substring(n);
      }
    }
    return typed;
  }
}
