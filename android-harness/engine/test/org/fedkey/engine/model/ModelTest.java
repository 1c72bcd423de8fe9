package org.fedkey.engine.model;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.fedkey.engine.Constants;
import org.fedkey.engine.Vectors;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.io.Resources;
import org.fedkey.engine.model.training.SampledSoftmax;
import org.fedkey.engine.model.training.Withholding;
import org.fedkey.engine.protocol.LearningRule;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Tokenizer;
import org.junit.Test;

public class ModelTest {
  private final Bundle base = Vectors.BASE;

  /** Draws that Python can repeat: nothing is shuffled, and each softmax has the same sample. */
  public static final class Steady extends Random {
    @Override
    public int nextInt(int bound) {
      return bound - 1;
    }

    @Override
    public float nextFloat() {
      return 0.25f;
    }
  }

  @Test
  public void trainingLearnsTheScoresOfPython() {
    for (Json vector : Vectors.json("training").items()) {
      Task task = base.task(vector.get("task").text().toLowerCase(Locale.ROOT));
      LearningRule rule = LearningRule.valueOf(vector.get("rule").text());
      Examples examples = new Examples(task, vector.get("stream").wholes(), base.tokenizer);
      float[] delta = base.trainer(task).train(base.weights(task), examples, rule, new Steady());
      assertClose(Vectors.floats(vector.get("delta").text()), delta, 2e-3);
      float[] steps = base.steps(task).clone();
      Examples few = new Examples(task, Arrays.copyOf(examples.stream, 41), base.tokenizer);
      Withholding.applyUpdateWeight(steps, task, few);
      float[] sent = Withholding.only(Withholding.shared(base.layout(task), base.tokenizer), steps);
      assertArrayEquals(Vectors.floats(task + ".sent"), sent, 0);
    }
  }

  @Test
  public void stepsOddsAndLogitsAreThoseOfPython() {
    int sampled = base.layout(Task.WORD).recipe.sampledTokens;
    assertClose(Vectors.floats("odds"), new SampledSoftmax(base.tokenizer, sampled).odds, 1e-6);
    for (Task task : base.tasks()) {
      assertArrayEquals(Vectors.floats(task + ".steps"), base.steps(task), 0);
      List<Integer> tokens = base.tokenizer.encode(Text.split("see you at the station 🙂 and"));
      assertClose(
          Vectors.floats(task + ".logits"), base.network(task).read(tokens, null).logits, 5e-3);
    }
  }

  @Test
  public void theGateScoresAsInPython() {
    int differing = 0;
    int asked = 0;
    for (Json vector : Vectors.json("hits").items()) {
      Task task = base.task(vector.get("task").text().toLowerCase(Locale.ROOT));
      boolean[] hits = Scoring.hits(base, task, vector.get("text").text());
      List<Json> expected = vector.get("hits").items();
      assertEquals(expected.size(), hits.length);
      for (int n = 0; n < hits.length; n++, asked++) {
        differing += expected.get(n).flag() == hits[n] ? 0 : 1;
      }
    }
    assertTrue(differing + " of " + asked, asked > 300 && differing <= asked / 200);
  }

  @Test
  public void aRoundTakesAtMostItsTokensAndForEmojiAsManyQuietMessages() {
    List<String> text = new ArrayList<>(Collections.nCopies(2000, "see you soon"));
    Collections.addAll(text, "yes 🙂", "no 😢");
    int most = Constants.Training.MAX_TOKENS;
    Examples words = choose(Task.WORD, text);
    assertEquals(2 * 4 + 2 * 3, words.count);
    List<String> brief = Collections.nCopies(200, "yes");
    assertEquals(2 * 2, choose(Task.WORD, brief).count);
    List<String> varied = new ArrayList<>();
    for (int n = 0; n < 2000; n++) {
      varied.add("" + (char) ('a' + n % 26) + (char) ('a' + n / 26 % 26) + (char) ('a' + n / 676));
    }
    assertEquals(most, choose(Task.WORD, varied).count);
    Examples emoji = choose(Task.EMOJI, text);
    assertEquals(2, emoji.count);
    assertEquals(5, Arrays.stream(emoji.stream).filter(t -> t == Tokenizer.START).count());
  }

  @Test
  public void aReleaseCannotBringGraphs() throws IOException {
    String graph = Bytes.hash(Resources.read("base/word.onnx"));
    byte[] manifest = Bytes.of(manifest().replace(graph, Bytes.hash(Bytes.of("another graph"))));
    base.release(Bytes.hash(manifest), sha256 -> manifest)
        .check(); // any other file would not match
  }

  @Test
  public void aReleaseThatIsUnsoundIsRefused() {
    String manifest = manifest();
    Vectors.assertRefused(
        "format 9", () -> take(manifest.replaceFirst("format\": \\d+", "format\": 9")));
    Vectors.assertRefused("over", () -> take(manifest.replaceAll("\\b672\\b", "100672")));
    Vectors.assertRefused("hash", () -> base.release(Bytes.hash(new byte[1]), it -> new byte[2]));
    byte[] weights = Resources.read("base/word.weights.safetensors");
    int scales = Long.BYTES + (int) Bytes.littleEndian(weights).getLong();
    Bytes.littleEndian(weights).putFloat(scales, Float.NaN);
    Vectors.assertRefused("not finite", () -> take(manifest, "word.weights.safetensors", weights));
  }

  @Test
  public void aDamagedFileIsRefusedOrWorks() throws IOException {
    Random random = new Random(1);
    int refused = 0;
    for (int n = 0; n < 60; n++) {
      String name = n % 20 == 0 ? "tokenizer.model" : "emoji.weights.safetensors";
      byte[] data = Resources.read("base/" + name);
      data[random.nextInt(600)] = (byte) random.nextInt();
      try {
        take(
            manifest(), name, n % 7 == 0 ? Arrays.copyOf(data, random.nextInt(data.length)) : data);
      } catch (Malformed e) {
        refused++;
      }
    }
    assertTrue(refused > 30);
  }

  private Examples choose(Task task, List<String> text) {
    return Examples.choose(task, text, base, new Random(1), Map.of());
  }

  private static String manifest() {
    return Bytes.text(Resources.read("base/manifest.json"));
  }

  private void take(String manifest) throws IOException {
    base.release(Bytes.hash(Bytes.of(manifest)), sha256 -> Bytes.of(manifest)).check();
  }

  private void take(String manifest, String name, byte[] data) throws IOException {
    byte[] next =
        Bytes.of(manifest.replace(Bytes.hash(Resources.read("base/" + name)), Bytes.hash(data)));
    base.release(Bytes.hash(next), it -> it.equals(Bytes.hash(next)) ? next : data).check();
  }

  private static void assertClose(float[] expected, float[] found, double tolerance) {
    assertEquals(expected.length, found.length);
    double error = 0;
    double size = 0;
    for (int n = 0; n < found.length; n++) {
      error += Math.pow(expected[n] - found[n], 2);
      size += Math.pow(expected[n], 2);
    }
    assertTrue("off by " + Math.sqrt(error / size), Math.sqrt(error / size) < tolerance);
  }
}
