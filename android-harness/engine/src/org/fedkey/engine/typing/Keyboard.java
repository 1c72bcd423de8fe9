package org.fedkey.engine.typing;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.text.Typed;

/** The engine that a keyboard embeds. Use it from one thread. */
public final class Keyboard {
  private final Store store;
  private Predictor predictor;
  private Suggester suggester;

  public Keyboard(Store store, Bundle bundle) {
    this.store = store;
    use(bundle);
  }

  /** Returns the suggestions for the text before the cursor. */
  public Suggestions suggest(String text) {
    return suggester.suggest(text);
  }

  /** Stores finished messages, and updates the word counts. */
  public void learn(List<Typed> messages) throws IOException {
    store.add(messages);
    predictor.wordCounts.update(store.texts());
  }

  /** Switches to another bundle. */
  public void use(Bundle release) {
    Bundle bundle = Following.followed(release, store);
    WordCounts wordCounts = new WordCounts(bundle.lexicon.index, store.texts());
    predictor = new Predictor(bundle, wordCounts, store.allowsOffensive(), store.forgotten());
    suggester = new Suggester(predictor);
  }

  /** Returns the words that the person uses and the bundle lacks, commonest first. */
  public List<String> ownWords() {
    WordCounts wordCounts = predictor.wordCounts;
    List<String> words = new ArrayList<>(Arrays.asList(wordCounts.own.words));
    words.sort((a, b) -> wordCounts.uses(b) - wordCounts.uses(a));
    words.replaceAll(wordCounts.spellings::get);
    return words;
  }

  /** Deletes a word from the store, and never learns or offers it again. */
  public void forget(String word) throws IOException {
    store.forget(word);
    use(predictor.bundle);
  }

  public void wipe() throws IOException {
    store.wipe();
    use(predictor.bundle);
  }

  public void allowOffensive(boolean allowed) throws IOException {
    store.allowOffensive(allowed);
    use(predictor.bundle);
  }
}
