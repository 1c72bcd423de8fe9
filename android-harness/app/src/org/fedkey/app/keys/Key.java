package org.fedkey.app.keys;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What one key does, and where it lies. */
final class Key {
  enum Role {
    LETTER,
    SIGN,
    SPACE,
    BACKSPACE,
    SHIFT,
    ENTER,
    PAGE,
    EMOJI
  }

  final Role role;

  /** What the key types, or else its label. */
  final String text;

  /** What a long press offers. The first is chosen if the finger stays where it is. */
  final List<String> alternatives = new ArrayList<>();

  /** The small sign in the key's corner. */
  String hint = "";

  /** The page that a page key turns to. */
  Layout.Page target;

  boolean isShaded;
  boolean holdsSettings;
  int row;

  // The edges of the key's cap, in the columns of its layout.
  float left;
  float right;

  Key(Role role, String text) {
    this.role = role;
    this.text = text;
    isShaded = !typesText() && role != Role.SPACE;
  }

  boolean typesText() {
    return role == Role.LETTER || role == Role.SIGN;
  }

  /** Adds alternatives, which are given with spaces between them. */
  Key offering(String more) {
    Collections.addAll(alternatives, more.split(" "));
    return this;
  }

  Key hinting(String more) {
    hint = more.split(" ")[0];
    return offering(more);
  }

  Key shaded() {
    isShaded = true;
    return this;
  }
}
