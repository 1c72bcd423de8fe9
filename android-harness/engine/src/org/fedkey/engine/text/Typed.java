package org.fedkey.engine.text;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A message, with the spans that came from a suggestion or an autocorrection. */
public final class Typed {
  public final String text;

  /** The spans that the keyboard entered. Each is an array of a start and an end. */
  public final List<int[]> assisted;

  /** The words whose correction the person undid, in lower case. */
  public final Set<String> insisted;

  public Typed(String text) {
    this(text, Collections.emptyList());
  }

  public Typed(String text, List<int[]> assisted) {
    this(text, assisted, Collections.emptySet());
  }

  private Typed(String text, List<int[]> assisted, Set<String> insisted) {
    this.text = text;
    this.assisted = assisted;
    this.insisted = insisted;
  }

  /** Returns whether the keyboard entered any part of this unit of the text. */
  public boolean isAssisted(Unit unit) {
    return assisted.stream().anyMatch(span -> span[0] < unit.end && unit.start < span[1]);
  }

  public Typed insistingOn(Set<String> words) {
    return new Typed(text, assisted, new HashSet<>(words));
  }
}
