package org.fedkey.engine.device;

import com.sun.management.ThreadMXBean;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import org.fedkey.engine.Vectors;
import org.fedkey.engine.decoder.Pack;
import org.fedkey.engine.decoder.touch.Keys;
import org.fedkey.engine.decoder.touch.Point;
import org.fedkey.engine.decoder.touch.Trace;
import org.fedkey.engine.draft.Draft;
import org.fedkey.engine.draft.TextField;
import org.fedkey.engine.graph.Session;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.model.Examples;
import org.fedkey.engine.model.Task;
import org.fedkey.engine.personal.Following;
import org.fedkey.engine.personal.PersonalTraining;
import org.fedkey.engine.protocol.LearningRule;
import org.fedkey.engine.store.Store;
import org.fedkey.engine.text.Typed;
import org.fedkey.engine.typing.Keyboard;
import org.fedkey.engine.typing.Query;
import org.fedkey.engine.typing.Suggestions;

/**
 * {@code Bench FOLDER}: types and trains as {@code bench.json} there says, and prints the times.
 */
public final class Bench {
  private static final int SAMPLED_MESSAGES = 20;

  /** By the clock, and by the thread's own processor time, which a busy machine disturbs less. */
  private static final class Watch {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final List<Double> wall = new ArrayList<>();
    private final List<Double> processor = new ArrayList<>();
    private long bytes; // allocated

    <T> T time(Callable<T> work) throws Exception {
      bytes -= THREADS.getCurrentThreadAllocatedBytes();
      long began = System.nanoTime();
      long used = THREADS.getCurrentThreadCpuTime();
      T result = work.call();
      processor.add((THREADS.getCurrentThreadCpuTime() - used) / 1e6);
      wall.add((System.nanoTime() - began) / 1e6);
      bytes += THREADS.getCurrentThreadAllocatedBytes();
      return result;
    }

    long meanBytes() {
      return bytes / wall.size();
    }

    Json quantile(double share) {
      Collections.sort(wall);
      Collections.sort(processor);
      int place = (int) (share * wall.size());
      return Json.object("wall_ms", wall.get(place), "cpu_ms", processor.get(place));
    }
  }

  private Bench() {}

  public static void main(String[] arguments) throws Exception {
    File folder = new File(arguments[0]);
    Json job = Json.parse(Files.readAllBytes(new File(folder, "bench.json").toPath()), "the job");
    List<String> history = job.get("history").texts();
    File plain = new File(folder, "plain");
    Store first = storeOf(history, plain);
    Map<String, Object> times = new HashMap<>();
    times.put("runtime", Session.runtime());
    times.put("stored_messages", first.texts().size());
    Watch reading = new Watch();
    reading.time(() -> new Keyboard(first, Vectors.BASE));
    times.put("start_and_reading_the_history", reading.quantile(0));
    Watch start = new Watch();
    Keyboard keyboard =
        start.time(() -> new Keyboard(new Store(plain, System::currentTimeMillis), Vectors.BASE));
    times.put("start", start.quantile(0));
    times.put("as_installed", use(keyboard, job));

    Store store = storeOf(history, folder);
    // Once, so that the time includes compiling, as a phone's would.
    Watch training = new Watch();
    times.put("trained_tokens", training.time(() -> train(Vectors.BASE, store)));
    times.put("training", training.quantile(0));

    // The slowest keyboard runs two masked networks: the first release's and a trained one's.
    byte[] weights = Files.readAllBytes(new File(folder, "trained").toPath());
    Bundle release = Vectors.BASE.withWeights(Task.WORD, Bytes.hash(weights), sha256 -> weights);
    Watch judging = new Watch();
    judging.time(() -> Following.update(release, store));
    times.put("judging", judging.quantile(0));
    // Follow the release whatever the judgement was, or its network might not be run.
    store.keepFollowing(
        Json.object("basis", store.following().get("basis"), "word", 1, "emoji", 1));
    Watch personal = new Watch();
    personal.time(() -> PersonalTraining.update(release, store, new Random(0)));
    times.put("personal_training", personal.quantile(0));
    times.put("mask_strength", store.personal().strength);
    times.put("trained_and_personal", use(new Keyboard(store, release), job));

    // Allocation is compared last, when the compiler has removed all that it can.
    List<Json> sample = job.get("taps").items().subList(0, SAMPLED_MESSAGES);
    for (int size : new int[] {history.size() / 100, history.size()}) {
      Store other = storeOf(history.subList(0, size), new File(folder, "store" + size));
      int stored = other.texts().size();
      Watch keystrokes = tap(new Keyboard(other, Vectors.BASE), sample, new Watch());
      times.put("keystroke_bytes_with_" + stored + "_messages", keystrokes.meanBytes());
    }
    System.out.println(Bytes.text(Json.object("java", times).get("java").encode()));
  }

  private static Store storeOf(List<String> history, File folder) throws IOException {
    Store store = new Store(folder, System::currentTimeMillis);
    store.add(history.stream().map(Typed::new).toList());
    return store;
  }

  private static Json use(Keyboard keyboard, Json job) throws Exception {
    Watch sends = new Watch();
    Watch keystrokes = tap(keyboard, job.get("taps").items(), sends);
    Watch glides = new Watch();
    Keys keys = Pack.of(Vectors.BASE.language).keys;
    for (Json glide : job.get("glides").items()) {
      List<Point> points = glideOver(keys, glide.get("word").text());
      Query before = new Query(glide.get("before").text());
      glides.time(() -> keyboard.glide(before, new Trace(points), ""));
    }
    return Json.object(
        "keystrokes", keystrokes.wall.size(),
        "keystroke_median", keystrokes.quantile(0.5),
        "keystroke_p99", keystrokes.quantile(0.99),
        "keystroke_mean_bytes", keystrokes.meanBytes(),
        "send_median", sends.quantile(0.5),
        "glide_median", glides.quantile(0.5),
        "glide_p99", glides.quantile(0.99));
  }

  /** Types and sends each message, so that it is learnt, and is the context of the next. */
  private static Watch tap(Keyboard keyboard, List<Json> messages, Watch sends) throws Exception {
    Watch keystrokes = new Watch();
    for (Json message : messages) {
      Draft draft = new Draft(new TextField(), (text, shown, picked) -> {}, keyboard::learnTouches);
      for (Json tap : message.items()) {
        keystrokes.time(() -> type(keyboard, draft, tap.get("key").text(), tap.get("at")));
      }
      sends.time(() -> send(keyboard, draft.text()));
    }
    return keystrokes;
  }

  /** Learns a message, and makes the strip for the empty field, as the app does. */
  private static Suggestions send(Keyboard keyboard, String message) throws IOException {
    keyboard.learn(List.of(new Typed(message)));
    return keyboard.suggest("");
  }

  private static Suggestions type(Keyboard keyboard, Draft draft, String key, Json at) {
    draft.type(key, Vectors.point(at));
    draft.offer(draft.text(), keyboard.suggest(draft.query()));
    return draft.strip();
  }

  /** Returns a glide at an even pace along straight lines between a word's keys. */
  private static List<Point> glideOver(Keys keys, String word) {
    List<Point> points = new ArrayList<>();
    for (int n = 1; n < word.length(); n++) {
      Point from = keys.centre(word.charAt(n - 1));
      Point to = keys.centre(word.charAt(n));
      for (double share = 0; share <= 1; share += 0.125) {
        double x = from.x + share * (to.x - from.x);
        points.add(new Point(x, from.y + share * (to.y - from.y), 16 * points.size()));
      }
    }
    return points;
  }

  private static int train(Bundle bundle, Store store) throws IOException {
    Random random = new Random(0);
    List<String> text = store.forRound().training;
    Examples examples = Examples.choose(Task.WORD, text, bundle, random, Map.of());
    float[] frozen = bundle.weights(Task.WORD);
    float[] delta = bundle.trainer(Task.WORD).train(frozen, examples, LearningRule.SIGNED, random);
    float[] u = LearningRule.thresholds(new byte[32], 0, delta.length);
    LearningRule.SIGNED.encode(delta, frozen, bundle.steps(Task.WORD), examples.count, u);
    return examples.count;
  }
}
