package org.fedkey.engine.typing;

import static org.fedkey.engine.Constants.Draft.CLOSERS;
import static org.fedkey.engine.Constants.Draft.ENDS_A_WORD;
import static org.fedkey.engine.Constants.Draft.OPENERS;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Redaction;
import org.fedkey.engine.text.Typed;

/**
 * A message being typed into another program's field: picking, autocorrecting and undoing. Only
 * what was typed here and then seen in the field is learnt, and not what the field held before or
 * what was pasted. Suggestions are worked out elsewhere, and arrive through {@link #offer}.
 */
public final class Draft {
  private static final int WINDOW = Suggester.CONTEXT_CHARACTERS;
  private static final Pattern LAST_CHARACTER = Pattern.compile("\\X");

  /** The text around the cursor. */
  public interface Field {
    String before(int length);

    /**
     * Returns whether the last word may be corrected. It may not if it goes on after the cursor,
     * for example.
     */
    boolean mayCorrect();

    void replace(int lengthBefore, String with);
  }

  /** Receives finished text, with the numbers of strips shown and of suggestions picked. */
  public interface Learner {
    void learn(Typed message, int shown, int picked);
  }

  private final Field field;
  private final Learner learner;
  private final List<int[]> assisted = new ArrayList<>();
  private volatile String text; // the text before the cursor
  private volatile String unchecked; // a text whose last word ended before suggestions came
  private String seen; // the latest text that the field was seen to hold
  private int own; // where in the text the person's typing begins
  private Suggestions suggestions; // null until the suggestions for the text have come
  private Suggestions sure; // the latest suggestions that had an autocorrection
  private String sureOf; // the text that those suggestions are for
  private String undo; // the text before the last key, if that autocorrected
  private String declined; // the text whose autocorrection was undone
  private boolean spaced; // whether the last space was added by a pick
  private int shown;
  private int picked;

  public Draft(Field field, Learner learner) {
    this.field = field;
    this.learner = learner;
    begin();
  }

  public String text() {
    return text;
  }

  /** Returns whether suggestions for an earlier text are still of use. Any thread may call this. */
  public boolean wants(String asked) {
    return asked.equals(text) || asked.equals(unchecked);
  }

  /** Returns the suggestions to show, or null while they are being worked out. */
  public Suggestions strip() {
    return suggestions;
  }

  public void offer(String asked, Suggestions found) {
    follow();
    boolean corrects =
        found.corrects
            && !asked.equals(declined)
            && asked.length() - found.typed.length() >= own
            && field.mayCorrect();
    if (asked.equals(text)) {
      shown += suggestions == null && found.words.size() + found.emoji.size() > 0 ? 1 : 0;
      suggestions = new Suggestions(found.words, found.emoji, corrects, found.typed);
      if (corrects || asked.equals(sureOf)) {
        sure = found;
        sureOf = corrects ? asked : null;
      }
    } else if (asked.equals(unchecked) && corrects) {
      set(with(asked, found, 0) + text.substring(asked.length()));
      undo = asked;
    }
  }

  /** Starts a new draft if the cursor has moved, or the program has changed the text. */
  public void follow() {
    if (!readBack()) {
      finish();
      begin();
    }
  }

  public void type(String key) {
    follow();
    String before = text;
    boolean endsAWord = ENDS_A_WORD.contains(key);
    String head = endsAWord ? corrected() : text;
    if (!head.equals(text)) {
      set(head + key);
      undo = before;
    } else if (spaced && (endsAWord || CLOSERS.contains(key))) {
      set(text.substring(0, text.length() - 1) + key);
    } else {
      boolean late = endsAWord && suggestions == null;
      set(text + key);
      unchecked = late ? before : null;
    }
    if (key.equals("\n")) {
      handOver(true);
    }
  }

  /**
   * Undoes an autocorrection, or deletes a character. Returns false if the field shows nothing to
   * delete.
   */
  public boolean backspace() {
    follow();
    if (text.isEmpty()) {
      return false;
    }
    declined = undo;
    if (undo != null) {
      assisted.remove(assisted.size() - 1);
    }
    set(undo != null ? undo : text.substring(0, lastCharacter()));
    assisted.removeIf(span -> span[1] > text.length());
    if (text.length() < own) {
      begin();
    }
    return true;
  }

  /** Enters the suggestion that has this index in the strip. The words come before the emoji. */
  public void pick(int place) {
    follow();
    if (suggestions == null) {
      return;
    }
    picked++;
    if (place < suggestions.words.size()) {
      set(with(text, suggestions, place) + " ");
    } else {
      set(assist(apart(text), suggestions.emoji.get(place - suggestions.words.size())) + " ");
    }
    spaced = true;
  }

  /** Ends the word as it was typed, and declines its autocorrection. */
  public void keepAsTyped() {
    follow();
    set(text + " ");
    spaced = true;
  }

  /** Corrects and learns the message, which the program is about to send. */
  public void send() {
    follow();
    String right = corrected();
    if (!right.equals(text)) {
      set(right);
    }
    handOver(true);
  }

  /** Gives the learner what has been typed so far, although it was not sent. */
  public void finish() {
    handOver(false);
  }

  private void handOver(boolean sent) {
    Typed message = typedHere();
    // A field that takes each key away at once, or has a box for each, may be collecting a secret.
    boolean loneKey = Letters.count(message.text.trim()) == 1 && message.assisted.isEmpty();
    if (!message.text.isEmpty() && (sent || !loneKey)) {
      learner.learn(message, shown, picked);
    }
    assisted.clear();
    own = text.length();
    undo = unchecked = sureOf = null;
    shown = picked = 0;
  }

  /** Returns the words that were typed here and seen in the field, with any secret hidden. */
  private Typed typedHere() {
    int start = own;
    while (start > 0 && start < text.length() && !Character.isWhitespace(text.charAt(start - 1))) {
      start++; // the rest of a word, or of a secret, that was there before
    }
    int end = sharedLength(text, seen);
    while (end > start && end < text.length() && !Character.isWhitespace(text.charAt(end))) {
      end--; // the beginning of a word, or of a secret, whose rest the field changed or refused
    }
    if (end <= start) {
      return new Typed("");
    }
    // The earlier text is searched too, because it may announce that this is a password.
    List<int[]> secrets = within(Redaction.secretSpans(text), start, end);
    Typed typed = new Typed(text.substring(start, end), within(assisted, start, end));
    Typed safe = Redaction.hide(typed, secrets);
    return new Typed(safe.text.replaceFirst("\\s+$", ""), safe.assisted);
  }

  /** Returns the parts of the spans that lie between two places, counted from the first place. */
  private static List<int[]> within(List<int[]> spans, int start, int end) {
    List<int[]> parts = new ArrayList<>();
    for (int[] span : spans) {
      if (span[0] < end && span[1] > start) {
        parts.add(new int[] {Math.max(span[0], start) - start, Math.min(span[1], end) - start});
      }
    }
    return parts;
  }

  /** Returns whether the field holds the text, and remembers the text if it does. */
  private boolean readBack() {
    String expected = text.substring(Math.max(0, text.length() - WINDOW));
    boolean holds = field.before(WINDOW).equals(expected);
    seen = holds ? text : seen;
    return holds;
  }

  private void begin() {
    seen = text = field.before(WINDOW);
    own = text.length();
    suggestions = null;
    undo = unchecked = declined = sureOf = null;
    spaced = false;
  }

  private String with(String before, Suggestions found, int place) {
    String head = Letters.withoutSuffix(before, found.typed);
    return assist(found.typed.isEmpty() ? apart(head) : head, found.words.get(place));
  }

  private static String apart(String head) {
    return OPENERS.contains(Letters.last(head, 1)) ? head : head + " ";
  }

  /** Returns the text with its last word corrected, if a correction is sure enough. */
  private String corrected() {
    int end = text.length();
    while (end > 0 && CLOSERS.indexOf(text.charAt(end - 1)) >= 0) {
      end--;
    }
    String head = text.substring(0, end);
    boolean corrects = head.equals(sureOf) && !head.equals(declined) && !text.equals(declined);
    return corrects ? with(head, sure, 0) + text.substring(end) : text;
  }

  private String assist(String head, String word) {
    own = Math.min(own, head.length());
    assisted.add(new int[] {head.length(), head.length() + word.length()});
    return head + word;
  }

  private void set(String next) {
    int same = sharedLength(text, next);
    field.replace(text.length() - same, next.substring(same));
    text = next;
    readBack(); // a slow field is given until the next call of follow()
    suggestions = null;
    undo = unchecked = null;
    spaced = false;
  }

  /** Returns the length of the beginning that two texts share, which splits no surrogate pair. */
  private static int sharedLength(String one, String other) {
    int same = 0;
    while (same < Math.min(one.length(), other.length())
        && one.charAt(same) == other.charAt(same)) {
      same++;
    }
    return same > 0 && Character.isHighSurrogate(one.charAt(same - 1)) ? same - 1 : same;
  }

  /** Returns where the last character begins. An emoji counts as one character. */
  private int lastCharacter() {
    int start = Math.max(0, text.length() - 64);
    Matcher character = LAST_CHARACTER.matcher(text).region(start, text.length());
    while (character.find()) {
      start = character.start();
    }
    return start;
  }
}
