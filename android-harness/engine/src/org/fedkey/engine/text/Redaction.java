package org.fedkey.engine.text;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.fedkey.engine.io.Shared;

/** What looks like a secret: links, addresses, long numbers, codes and announced passwords. */
public final class Redaction {
  private static final String PLACEHOLDER = Shared.get("redaction.PLACEHOLDER").text();
  private static final Pattern SECRET = Shared.pattern("patterns.secret");
  private static final Pattern CHUNK = Shared.pattern("patterns.chunk");

  private Redaction() {}

  public static boolean looksSecret(String text) {
    return SECRET.matcher(text).find();
  }

  /** Each run between spaces that a pattern touches. */
  public static List<int[]> secretSpans(String text) {
    BitSet touched = new BitSet();
    Matcher match = SECRET.matcher(text);
    for (int from = 0; match.find(from); from = text.offsetByCodePoints(match.start(), 1)) {
      touched.set(match.start(), match.end());
    }
    List<int[]> spans = new ArrayList<>();
    for (Matcher chunk = CHUNK.matcher(text); !touched.isEmpty() && chunk.find(); ) {
      if (!touched.get(chunk.start(), chunk.end()).isEmpty()) {
        spans.add(new int[] {chunk.start(), chunk.end()});
      }
    }
    return spans;
  }

  public static Typed withoutSecrets(Typed message) {
    return hide(message, secretSpans(message.text));
  }

  /** With a placeholder for each of the spans, which are in order and do not overlap. */
  public static Typed hide(Typed message, List<int[]> spans) {
    for (int n = spans.size() - 1; n >= 0; n--) {
      int start = spans.get(n)[0];
      int end = spans.get(n)[1];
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
