package org.fedkey.engine.model.training;

import static org.fedkey.engine.Constants.Training.NEW_THREAD;
import static org.fedkey.engine.Constants.Withholding.LIFETIME_REPEATS;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.fedkey.engine.Vectors;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.model.Examples;
import org.fedkey.engine.model.Task;
import org.fedkey.engine.store.Store;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Tokenizer;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class TeachingTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void aPhraseIsTaughtABoundedNumberOfTimesAndNoiseThenTakesItsPlace() throws IOException {
    List<String> typed = new ArrayList<>();
    for (String opening : "so and but well yes no hey oh now then".split(" ")) {
      typed.add(opening + " the green door is open");
    }
    store().add(Vectors.typed(typed));
    int times = 0;
    Examples examples = null;
    for (int round = 0; round < LIFETIME_REPEATS; round++) {
      Store store = store();
      examples =
          Examples.choose(
              Task.WORD, typed.subList(0, 9), Vectors.BASE, new Random(), store.taught());
      store.addTaught(examples.messages);
      times += examples.messages.size();
    }
    assertEquals(LIFETIME_REPEATS, times);
    float[] delta = new float[2];
    Withholding.addCoverNoise(delta, new float[] {2, 3}, Task.WORD, examples);
    assertArrayEquals(new float[] {2, 3}, new float[] {Math.abs(delta[0]), Math.abs(delta[1])}, 0);
  }

  @Test
  public void aMessageIsReadAfterItsPredecessorOrAlone() throws IOException {
    Bundle bundle = Vectors.release("other");
    List<String> words = new ArrayList<>();
    Map<Integer, Integer> places = new HashMap<>(); // by token
    Map<String, Integer> usedUp = new HashMap<>();
    for (int n = 0; words.size() < 900; n++) {
      String word = bundle.lexicon.index.words[n];
      List<Integer> tokens = bundle.tokenizer.encode(Text.split(word));
      if (tokens.size() == 2 && places.putIfAbsent(tokens.get(1), words.size()) == null) {
        usedUp.put(word, words.size() % 7 == 0 ? LIFETIME_REPEATS : 0);
        words.add(word);
      }
    }
    Examples examples = Examples.choose(Task.WORD, words, bundle, new Random(1), usedUp);
    int[] stream = examples.stream;
    int continued = 0;
    for (int n = 0; n < stream.length - 1; n += 2) {
      int place = places.get(stream[n + 1]);
      assertEquals(words.get(place), examples.messages.get(n / 2));
      assertNotEquals(0, place % 7);
      if (stream[n] == Tokenizer.CONTINUE) {
        assertEquals(place - 1, (int) places.get(stream[n - 1]));
        continued++;
      }
    }
    assertEquals(900 - 129, new HashSet<>(examples.messages).size());
    assertEquals((1 - NEW_THREAD) * 5 / 6, continued / (900.0 - 129), 0.07);

    Bundle without = Vectors.release("without_context");
    int[] alone = Examples.choose(Task.WORD, words, without, new Random(1), usedUp).stream;
    assertTrue(Arrays.stream(alone).noneMatch(token -> token == Tokenizer.CONTINUE));
  }

  private Store store() throws IOException {
    return new Store(folder.getRoot(), System::currentTimeMillis);
  }
}
