package org.fedkey.engine.device;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.fedkey.engine.graph.Session;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.model.Lessons;
import org.fedkey.engine.model.Task;
import org.fedkey.engine.protocol.LearningRule;
import org.fedkey.engine.text.Typed;
import org.fedkey.engine.typing.Keyboard;
import org.fedkey.engine.typing.Store;

/**
 * {@code Bench FOLDER}: types and trains as {@code bench.json} there says, and prints the times.
 */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) throws IOException {
    File folder = new File(arguments[0]);
    Json job = Json.parse(Files.readAllBytes(new File(folder, "bench.json").toPath()), "the job");
    List<String> history = job.get("history").texts();
    new Store(folder, System::currentTimeMillis).add(history.stream().map(Typed::new).toList());
    long began = System.nanoTime();
    Bundle bundle = Bundle.installed();
    Store store = new Store(folder, System::currentTimeMillis);
    Keyboard keyboard = new Keyboard(store, bundle);
    keyboard.suggest("ready ");
    double start = secondsSince(began);
    List<Double> keystrokes = new ArrayList<>();
    for (String text : job.get("texts").texts()) {
      began = System.nanoTime();
      keyboard.suggest(text);
      keystrokes.add(1000 * secondsSince(began));
    }
    Collections.sort(keystrokes);
    began = System.nanoTime(); // once, so that the time includes compiling, as a phone's would
    Random random = new Random(0);
    Lessons lessons =
        Lessons.choose(Task.WORD, store.forRound().training, bundle.tokenizer, random);
    float[] frozen = bundle.weights(Task.WORD);
    float[] delta = bundle.trainer(Task.WORD).train(frozen, lessons, LearningRule.SIGNED, random);
    float[] u = LearningRule.thresholds(new byte[32], 0, delta.length);
    LearningRule.SIGNED.encode(delta, frozen, bundle.steps(Task.WORD), lessons.count, u);
    Json times =
        Json.object(
            "training_seconds", secondsSince(began),
            "trained_tokens", lessons.count,
            "runtime", Session.runtime(),
            "stored_messages", store.texts().size(),
            "start_seconds", start,
            "keystrokes", keystrokes.size(),
            "median_ms", keystrokes.get(keystrokes.size() / 2),
            "p99_ms", keystrokes.get(keystrokes.size() * 99 / 100));
    System.out.println(Bytes.text(times.encode()));
  }

  private static double secondsSince(long began) {
    return (System.nanoTime() - began) / 1e9;
  }
}
