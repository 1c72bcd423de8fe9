package org.fedkey.engine.typing;

import java.util.Collections;
import org.fedkey.engine.model.Bundle;

/**
 * Suggests from the shared model alone, for a locked phone, which anybody may be holding. Nothing
 * that the owner has typed shapes its suggestions. Use it from one thread.
 */
public final class GuestKeyboard {
  private final Suggester suggester;

  /** The store is asked only for the forgotten words, which are never offered to anyone. */
  public GuestKeyboard(Store store, Bundle bundle) {
    WordCounts none = new WordCounts(bundle.lexicon.index, Collections.emptyList());
    suggester = new Suggester(new Predictor(bundle, none, false, store.forgotten()));
  }

  public Suggestions suggest(String text) {
    return suggester.suggest(text);
  }
}
