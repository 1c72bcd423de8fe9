package org.fedkey.engine.typing;

import java.util.Collections;
import java.util.List;

/** The suggestion strip for the text before the cursor. Each list has its best first. */
public final class Suggestions {
  public static final Suggestions NONE =
      new Suggestions(Collections.emptyList(), Collections.emptyList(), false, "");

  public final List<String> words;
  public final List<String> emoji;

  /** Whether the first word replaces {@link #typed} if a space comes next. */
  public final boolean corrects;

  /** The end of the text that a picked word replaces. */
  public final String typed;

  public Suggestions(List<String> words, List<String> emoji, boolean corrects, String typed) {
    this.words = words;
    this.emoji = emoji;
    this.corrects = corrects;
    this.typed = typed;
  }
}
