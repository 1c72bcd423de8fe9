package org.fedkey.engine.store;

import static org.fedkey.engine.Constants.Store.MAX_MESSAGE;

import java.util.ArrayList;
import java.util.List;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Redaction;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Typed;

/** Decides what of a message may be stored. */
final class Scrubbing {
  private Scrubbing() {}

  /** Returns the message cut to size between words, and without its secrets. */
  static Typed scrubbed(Typed message) {
    String text = Letters.whole(Letters.first(message.text, MAX_MESSAGE + 1).replace('\0', ' '));
    if (Letters.count(text) > MAX_MESSAGE) {
      text = Letters.first(text.replaceFirst("(?<=\\S)\\s+\\S+\\s*$", ""), MAX_MESSAGE);
    }
    List<int[]> assisted = new ArrayList<>();
    for (int[] span : message.assisted) {
      if (span[1] <= text.length()) {
        assisted.add(new int[] {plainLength(text, span[0]), plainLength(text, span[1])});
      }
    }
    return Redaction.withoutSecrets(new Typed(Text.normalize(text), assisted));
  }

  private static int plainLength(String text, int end) {
    return Text.normalize(text.substring(0, end)).length();
  }
}
