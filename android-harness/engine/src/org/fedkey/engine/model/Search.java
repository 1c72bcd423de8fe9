package org.fedkey.engine.model;

import static org.fedkey.engine.Constants.Lexicon.MAX_STEPS;
import static org.fedkey.engine.Constants.Lexicon.UNREAD_TOKEN;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A best-first search for the likeliest words of the lexicon. A word is never likelier than its
 * first tokens, so the model reads further only into the words that are in the lead.
 */
public final class Search {
  /** A candidate word. */
  public static final class Choice {
    public final int word;
    private final int[] tokens;
    private final float extra;
    private float chance;
    private int read = 1; // how many of its tokens `chance` covers
    private Network.Reading before; // the model's state before the last of those tokens

    private Choice(int word, int[] tokens, float extra) {
      this.word = word;
      this.tokens = tokens;
      this.extra = extra;
    }

    public float score() {
      return chance + extra;
    }
  }

  private Search() {}

  /**
   * Returns the best words by fit × (scale × the model's probability + extra). A fit of 0 rules a
   * word out.
   */
  public static List<Choice> likeliest(
      Lexicon lexicon,
      Network network,
      Network.Reading reading,
      float[] fits,
      float scale,
      float[] extra) {
    List<Choice> running = leading(lexicon, reading, fits, scale, extra);
    float[] scores = new float[running.size()];
    for (int step = 0; ; step++) {
      for (int n = 0; n < scores.length; n++) {
        scores[n] = running.get(n).score();
      }
      List<Choice> best = new ArrayList<>();
      for (int n : Ranking.best(scores, scores.length, Ranking.SHOWN)) {
        best.add(running.get(n));
      }
      Choice unread = best.stream().filter(c -> c.read < c.tokens.length).findFirst().orElse(null);
      if (unread == null) {
        return best;
      } else if (step < MAX_STEPS) {
        readOn(network, running, unread.before, unread.tokens[unread.read - 1]);
      } else {
        for (Choice choice : running) {
          choice.chance *= (float) Math.pow(UNREAD_TOKEN, choice.tokens.length - choice.read);
          choice.read = choice.tokens.length;
        }
      }
    }
  }

  /**
   * Returns the words whose first token scores as well as the last one-token word that would be
   * shown.
   */
  private static List<Choice> leading(
      Lexicon lexicon, Network.Reading reading, float[] fits, float scale, float[] extra) {
    float[] chances = reading.chances();
    float[] whole = new float[Ranking.SHOWN]; // the best so far, ascending
    List<Choice> running = new ArrayList<>();
    for (int word = 0; word < fits.length; word++) {
      if (fits[word] == 0) {
        continue;
      }
      int[] tokens = lexicon.tokens[word];
      float chance = chances[tokens[0]] * (fits[word] * scale);
      float score = chance + fits[word] * extra[word];
      if (score >= whole[0]) {
        Choice choice = new Choice(word, tokens, fits[word] * extra[word]);
        choice.chance = chance;
        choice.before = reading;
        running.add(choice);
        if (tokens.length == 1) {
          whole[0] = score;
          Arrays.sort(whole);
        }
      }
    }
    running.removeIf(choice -> choice.score() < whole[0]);
    return running;
  }

  private static void readOn(
      Network network, List<Choice> running, Network.Reading before, int token) {
    Network.Reading after = network.readOn(token, before);
    for (Choice word : running) {
      boolean beginsSo = word.before == before && word.tokens[word.read - 1] == token;
      if (beginsSo && word.read < word.tokens.length) {
        word.chance *= after.chances()[word.tokens[word.read++]];
        word.before = after;
      }
    }
  }
}
