package org.fedkey.engine.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.fedkey.engine.Constants;
import org.fedkey.engine.io.Stop;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Unit;

/** Whether a bundle's suggestions hold what was typed next, as the gate counts it. */
public final class Scoring {
  private static final Pattern WORD = Constants.Patterns.SCORED_WORD;

  private Scoring() {}

  public static int questions(Task task, String message) {
    return task == Task.WORD ? wordsOf(message).size() : Text.countEmoji(message);
  }

  /** For each word, or each emoji, whether it was among the suggestions. */
  public static boolean[] hits(Bundle bundle, Task task, String message) {
    boolean[] hits = new boolean[questions(task, message)];
    Reader reader = new Reader(bundle.network(task));
    List<Unit> units = Text.split(message);
    List<String> words = wordsOf(message);
    String plain = Text.normalize(message);
    for (int n = 0, asked = 0; n < units.size() && asked < hits.length; n++) {
      Stop.ifAsked();
      Unit unit = units.get(n);
      List<Integer> before = bundle.tokenizer.encode(units.subList(0, n));
      if (task == Task.WORD) {
        if (unit.kind == Unit.Kind.WORD && words.get(asked).equals(unit.text)) {
          hits[asked] = showsWord(bundle, reader.read(before), unit);
        }
        asked += wordsOf(plain.substring(unit.start, unit.end)).size();
      } else if (unit.kind == Unit.Kind.EMOJI) {
        int typed = bundle.tokenizer.emoji.indexOf(unit.text);
        int[] shown = Ranking.emoji(reader.read(before).logits, bundle.emojiPrior, Ranking.SHOWN);
        hits[asked++] = Arrays.stream(shown).anyMatch(emoji -> emoji == typed);
      }
    }
    return hits;
  }

  private static boolean showsWord(Bundle bundle, Network.Reading reading, Unit unit) {
    Lexicon lexicon = bundle.lexicon;
    float[] fits = new float[lexicon.isPolite.length];
    for (int n = 0; n < fits.length; n++) {
      fits[n] = lexicon.isPolite[n] ? 1 : 0;
    }
    int typed = lexicon.index.number(unit.text);
    Network network = bundle.network(Task.WORD);
    return Search.likeliest(lexicon, network, reading, fits, 1, new float[fits.length]).stream()
        .anyMatch(choice -> choice.word == typed);
  }

  private static List<String> wordsOf(String text) {
    List<String> words = new ArrayList<>();
    for (Matcher word = WORD.matcher(Letters.lower(text).replace('’', '\'')); word.find(); ) {
      words.add(word.group());
    }
    return words;
  }
}
