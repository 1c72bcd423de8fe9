package org.fedkey.engine.model;

import static org.fedkey.engine.Constants.Training.MAX_TOKENS;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.fedkey.engine.model.training.RepeatLimit;
import org.fedkey.engine.model.training.Threads;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Tokenizer;

/** One round's text: messages packed end to end, and the number of examples in them. */
public final class Examples {
  public final int count;
  public final List<String> messages = new ArrayList<>();
  public final int[] stream;
  public boolean isRunningOut;

  /** The stream is laid out as {@link Threads#pack} does it. */
  Examples(Task task, int[] stream, Tokenizer tokenizer) {
    this.stream = stream;
    count = task.examplesInStream(stream, tokenizer);
  }

  /** Returns the number of examples in the messages, counting no further than {@code upTo}. */
  public static int in(Task task, List<String> messages, Tokenizer tokenizer, int upTo) {
    int total = 0;
    for (int n = 0; n < messages.size() && total < upTo; n++) {
      total += task.examplesInMessage(messages.get(n), tokenizer);
    }
    return Math.min(total, upTo);
  }

  /**
   * Returns the text for one round, from threads in random order. The messages come oldest first,
   * and {@code taught} says how often earlier rounds trained on each.
   */
  public static Examples choose(
      Task task, List<String> all, Bundle bundle, Random random, Map<String, Integer> taught) {
    List<String> messages = task.selectMessages(all, random);
    Map<Integer, List<Integer>> chosen = new LinkedHashMap<>();
    RepeatLimit limit = new RepeatLimit(taught, bundle.tokenizer);
    int room = MAX_TOKENS;
    for (int place : Threads.order(messages.size(), random)) {
      List<Integer> tokens = bundle.tokenizer.encode(Text.split(messages.get(place)));
      if (!task.limitsRepeats() || limit.admits(messages.get(place), tokens)) {
        chosen.put(place, tokens.subList(0, Math.min(tokens.size(), room)));
        room -= tokens.size();
      }
      if (room <= 0) {
        break;
      }
    }
    int[] stream = Threads.pack(chosen, bundle.layout(task));
    Examples examples = new Examples(task, stream, bundle.tokenizer);
    chosen.keySet().forEach(place -> examples.messages.add(messages.get(place)));
    examples.isRunningOut = limit.isRunningOut;
    return examples;
  }
}
