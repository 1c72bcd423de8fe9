package org.fedkey.engine.text;

import static org.fedkey.engine.Constants.Patterns.CHUNK;
import static org.fedkey.engine.Constants.Patterns.LEFT_OVER;
import static org.fedkey.engine.Constants.Patterns.SECRET_SHAPES;
import static org.fedkey.engine.Constants.Redaction.PLACEHOLDER;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds and hides secrets: links, addresses, long numbers, codes and announced passwords. */
public final class Redaction {
  private static final Pattern SECRET = secretPattern();

  private Redaction() {}

  /** People mix languages, so the patterns of every pack apply, whichever bundle is in use. */
  private static Pattern secretPattern() {
    StringBuilder all = new StringBuilder(SECRET_SHAPES.pattern());
    for (String pattern : Language.secretPatterns()) {
      all.append("|(?:").append(pattern).append(')');
    }
    return Pattern.compile(all.toString(), Pattern.UNICODE_CASE);
  }

  public static boolean looksSecret(String text) {
    return SECRET.matcher(text).find();
  }

  /** Returns the spans to hide: each word that looks secret, and any text that is announced. */
  public static List<int[]> secretSpans(String text) {
    BitSet touched = new BitSet();
    Matcher match = SECRET.matcher(text);
    for (int from = 0; match.find(from); from = text.offsetByCodePoints(match.start(), 1)) {
      touched.set(match.start(), match.end());
    }
    List<int[]> spans = new ArrayList<>();
    BitSet announced = Announcements.announcedIn(text);
    for (Matcher chunk = CHUNK.matcher(text); chunk.find(); ) {
      boolean whole = !touched.get(chunk.start(), chunk.end()).isEmpty();
      int first = whole ? 0 : announced.get(chunk.start(), chunk.end()).nextSetBit(0);
      if (first >= 0) {
        spans.add(new int[] {chunk.start() + first, chunk.end()});
      }
    }
    return spans;
  }

  public static Typed withoutSecrets(Typed message) {
    return hide(message, secretSpans(message.text));
  }

  /**
   * Applies today's rules to a message from a store of format 1. That format hid an announcing word
   * and only the first word of the secret. Two placeholders in a row are all that shows of this, so
   * the rest of their line is hidden too.
   */
  public static Typed refiltered(Typed message) {
    List<int[]> spans = new ArrayList<>();
    for (Matcher match = LEFT_OVER.matcher(message.text); match.find(); ) {
      spans.add(new int[] {match.start(), match.end()});
    }
    return withoutSecrets(hide(message, spans));
  }

  /**
   * Puts a placeholder for each of the spans, which are in order and do not overlap. Spans with
   * only spaces between them share a placeholder, so a phrase's length is hidden too.
   */
  public static Typed hide(Typed message, List<int[]> spans) {
    for (int n = spans.size() - 1; n >= 0; n--) {
      int end = spans.get(n)[1];
      while (n > 0 && message.text.substring(spans.get(n - 1)[1], spans.get(n)[0]).matches(" *")) {
        n--;
      }
      int start = spans.get(n)[0];
      int shift = PLACEHOLDER.length() - (end - start);
      List<int[]> assisted = new ArrayList<>();
      for (int[] span : message.assisted) {
        if (span[0] >= end) {
          assisted.add(new int[] {span[0] + shift, span[1] + shift});
        } else if (span[1] <= start) {
          assisted.add(span);
        }
      }
      String text = message.text.substring(0, start) + PLACEHOLDER + message.text.substring(end);
      message = new Typed(text, assisted);
    }
    return message;
  }
}
