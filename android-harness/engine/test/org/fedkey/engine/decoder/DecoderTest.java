package org.fedkey.engine.decoder;

import static org.junit.Assert.assertEquals;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.fedkey.engine.Constants;
import org.fedkey.engine.Vectors;
import org.fedkey.engine.decoder.touch.Offset;
import org.fedkey.engine.decoder.touch.Point;
import org.fedkey.engine.decoder.touch.Trace;
import org.fedkey.engine.io.Json;
import org.junit.Test;

/** The decoder, with the stand-in language model of tests/android/vectors/decoder.py. */
public class DecoderTest implements Context.LanguageModel {
  private static final Json PYTHON = Vectors.json("decoder");
  private static final Decoder PLAIN = Decoder.of(Vectors.BASE, word -> true);

  private final Decoder decoder = withExtraWords();

  @Override
  public double[] chances(List<String> phrases) {
    return phrases.stream()
        .mapToDouble(phrase -> 0.1 / Math.pow(1 + phrase.codePoints().sum() % 97, 2))
        .toArray();
  }

  @Override
  public Map<String, Double> completions(String beginning, int count) {
    return "the".startsWith(beginning) ? Map.of("the", 0.01) : Map.of();
  }

  @Test
  public void tapsAreReadAndTheOffsetIsLearntAsInPython() {
    Offset offset = Offset.NONE;
    for (Json vector : PYTHON.get("taps").items()) {
      String typed = vector.get("typed").text();
      List<Point> touches = Vectors.points(vector.get("touches"));
      Decoding found = decoder.taps(typed, context(vector), touches, offset);
      assertEquals(typed, vector.get("words").texts(), found.words);
      assertEquals(typed, vector.get("replaces").flag(), found.replacement != null);
      assertEquals(typed, vector.get("rival").text(), found.rival == null ? "" : found.rival.other);
      assertEquals(typed, vector.get("typo_of").text(), Objects.toString(PLAIN.meantBy(typed), ""));
      offset =
          offset.after(Pack.of(Vectors.BASE.language).keys, vector.get("meant").text(), touches);
      List<Json> learnt = vector.get("offset").items();
      assertEquals(learnt.get(0).number(), offset.x, 1e-12);
      assertEquals(learnt.get(1).number(), offset.y, 1e-12);
      assertEquals(learnt.get(2).whole(), offset.touches);
    }
  }

  @Test
  public void glidesAreReadAsInPython() {
    for (Json vector : PYTHON.get("glides").items()) {
      Trace trace = new Trace(Vectors.points(vector.get("points")));
      assertEquals(vector.get("words").texts(), decoder.glide(trace, context(vector)));
    }
  }

  @Test
  public void thePreviousWordIsRevisedAsInPython() {
    for (Json vector : PYTHON.get("revisions").items()) {
      String previous = vector.get("previous").text();
      String revised = decoder.revision(previous, vector.get("word").text(), context(vector));
      assertEquals(previous, vector.get("revised").text(), Objects.toString(revised, ""));
    }
  }

  @Test
  public void aGlideWithNoPointsOrTooManyOrAnInfiniteOneIsRefused() {
    for (int count : new int[] {0, Constants.Glide.MAX_INPUT_POINTS + 1}) {
      Vectors.assertRefused(
          "between", () -> new Trace(Collections.nCopies(count, new Point(1, 1))));
    }
    Vectors.assertRefused("three numbers", () -> new Trace(List.of(new Point(1, Double.NaN))));
  }

  private Context context(Json vector) {
    return new Context(this, vector.get("before").texts(), vector.get("opens").flag());
  }

  private static Decoder withExtraWords() {
    Map<String, Double> extra = new HashMap<>();
    PYTHON.get("extra").fields().forEach((word, share) -> extra.put(word, share.number()));
    return Decoder.of(Vectors.BASE, word -> !word.equals("to")).withWords(extra);
  }
}
