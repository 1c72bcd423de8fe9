package org.fedkey.engine.text;

import java.util.Collections;
import java.util.List;

/** A message, with the spans that came from a suggestion or an autocorrection. */
public final class Typed {
  public final String text;

  /** The spans that the keyboard entered. Each is an array of a start and an end. */
  public final List<int[]> assisted;

  public Typed(String text) {
    this(text, Collections.emptyList());
  }

  public Typed(String text, List<int[]> assisted) {
    this.text = text;
    this.assisted = assisted;
  }
}
