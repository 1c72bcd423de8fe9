package org.fedkey.engine.model;

import static org.fedkey.engine.Constants.Training.MAX_TOKENS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Tokenizer;

/** One round's text: messages packed end to end, and how many tokens or emoji they teach. */
public final class Examples {
  public final int count;
  final int[] stream;

  /** Each message begins with the start token, and one more ends the last. */
  Examples(Task task, int[] stream, Tokenizer tokenizer) {
    this.stream = stream;
    long emoji = Arrays.stream(stream).filter(tokenizer::isEmoji).count();
    count = task == Task.WORD ? stream.length - 1 : (int) emoji;
  }

  /** How much a text can teach. Counting stops at {@code upTo}. */
  public static int in(Task task, List<String> messages, Tokenizer tokenizer, int upTo) {
    int total = 0;
    for (int n = 0; n < messages.size() && total < upTo; n++) {
      String text = messages.get(n);
      total +=
          task == Task.WORD ? tokenizer.encode(Text.split(text)).size() : Text.countEmoji(text);
    }
    return Math.min(total, upTo);
  }

  /** For emoji: the messages that hold one, and as many that do not, to learn to keep quiet. */
  public static Examples choose(Task task, List<String> all, Tokenizer tokenizer, Random random) {
    List<String> messages = new ArrayList<>(all);
    Collections.shuffle(messages, random);
    if (task == Task.EMOJI) {
      List<String> holding = new ArrayList<>();
      List<String> quiet = new ArrayList<>();
      messages.forEach(message -> (Text.countEmoji(message) > 0 ? holding : quiet).add(message));
      holding.addAll(quiet.subList(0, Math.min(quiet.size(), holding.size())));
      messages = holding;
      Collections.shuffle(messages, random);
    }
    List<Integer> stream = new ArrayList<>();
    Withholding withholding = new Withholding();
    for (int n = 0; n < messages.size() && stream.size() < MAX_TOKENS; n++) {
      List<Integer> tokens = tokenizer.encode(Text.split(messages.get(n)));
      if (task != Task.WORD || withholding.admits(tokens)) {
        stream.addAll(tokens.subList(0, Math.min(tokens.size(), MAX_TOKENS - stream.size())));
      }
    }
    stream.add(Tokenizer.START);
    return new Examples(task, stream.stream().mapToInt(token -> token).toArray(), tokenizer);
  }
}
