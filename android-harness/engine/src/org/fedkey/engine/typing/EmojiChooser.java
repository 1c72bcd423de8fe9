package org.fedkey.engine.typing;

import static org.fedkey.engine.Constants.Emoji.MAX_OWN_SHARE;
import static org.fedkey.engine.Constants.Emoji.MODEL_WORTH;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.graph.Elementwise;
import org.fedkey.engine.graph.Tensor;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.model.Ranking;
import org.fedkey.engine.model.Reader;
import org.fedkey.engine.model.Task;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Unit;

/** Chooses the emoji to offer: the one that the last word names, then the emoji model's best. */
final class EmojiChooser {
  private final Predictor predictor;
  private final Bundle bundle;
  private final Reader reader;

  EmojiChooser(Predictor predictor) {
    this.predictor = predictor;
    bundle = predictor.bundle;
    reader = new Reader(bundle.network(Task.EMOJI));
  }

  /**
   * Returns the emoji to offer after these units, best first. There may be no units, as when the
   * last word alone is too long to be the context.
   */
  List<String> choose(List<Unit> units) {
    if (units.isEmpty()) {
      return new ArrayList<>();
    }
    String word = units.get(units.size() - 1).text;
    Map<String, String> found = new LinkedHashMap<>(); // from the bare emoji to its form
    String named = bundle.language.emojiNamed(word);
    if (named != null && predictor.mayOffer(word)) {
      found.put(Text.bareEmoji(named), named);
    }
    float[] logits = reader.read(bundle.tokenizer.encode(units)).logits;
    if (Ranking.offersEmoji(logits)) {
      for (int n : Ranking.emoji(withWordCounts(logits), bundle.emojiPrior, 3 * Ranking.SHOWN)) {
        found.computeIfAbsent(bundle.tokenizer.emoji.get(n), Text::emojiForm);
      }
    }
    List<String> chosen = new ArrayList<>();
    found.forEach(
        (bare, form) -> {
          if (chosen.size() < Ranking.SHOWN && predictor.mayOffer(bare)) {
            chosen.add(predictor.wordCounts.spellings.getOrDefault(bare, form));
          }
        });
    return chosen;
  }

  /** Returns the model's logits, shifted towards the emoji that this person has used. */
  private float[] withWordCounts(float[] logits) {
    int[] uses = bundle.tokenizer.emoji.stream().mapToInt(predictor.wordCounts::uses).toArray();
    float used = Arrays.stream(uses).sum();
    float worth = Math.max(used + MODEL_WORTH, used / MAX_OWN_SHARE);
    float[] classes = Arrays.copyOfRange(logits, 1, logits.length);
    float[] chances = Elementwise.softmax(new Tensor(classes, classes.length)).data;
    float[] mixed = logits.clone();
    for (int n = 0; n < uses.length; n++) {
      mixed[1 + n] = (float) Math.log((1 - used / worth) * chances[n] + uses[n] / worth + 1e-30);
    }
    return mixed;
  }
}
