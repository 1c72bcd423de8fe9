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
  // These end a word only if a space follows, as links and emoticons hold them too.
  private static final Pattern LAST_CHARACTER = Pattern.compile("\\X");

  /** The text around the cursor. */
  public interface Field {
    String before(int length);

    /** Not if the word goes on after the cursor, for example. */
    boolean mayCorrect();

    void replace(int lengthBefore, String with);
  }

  /** Takes what the person has finished typing, with the strips shown and suggestions picked. */
  public interface Learner {
    void learn(Typed message, int shown, int picked);
  }

  private final Field field;
  private final Learner learner;
  private final List<int[]> assisted = new ArrayList<>();
  private volatile String text; // before the cursor
  private volatile String unchecked; // its last word was ended before its suggestions came
  private String seen; // the latest text that the field was seen to hold
  private int own; // where in the text the person's typing begins
  private Suggestions suggestions; // for the text, once they have come
  private Suggestions sure; // the last that corrected a word
  private String sureOf; // the text that they are for
  private String undo; // the text before the last key, if that autocorrected
  private String declined; // the text whose autocorrection was undone
  private boolean spaced; // the last space came with a pick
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

  /** Whether suggestions for an earlier text are still of use. Any thread may ask. */
  public boolean wants(String asked) {
    return asked.equals(text) || asked.equals(unchecked);
  }

  /** What to show, or null while it is being worked out. */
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

  /** Begins afresh if the cursor has moved, or the program has changed its text. */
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

  /** Undoes an autocorrection, or deletes a character. False if the field shows none to delete. */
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

  /** Takes the word or emoji at this place in the strip, the words being first. */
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

  /** Puts an end to the word as it was typed, in place of its autocorrection. */
  public void keepAsTyped() {
    follow();
    set(text + " ");
    spaced = true;
  }

  /** The program is about to take the message. */
  public void send() {
    follow();
    String right = corrected();
    if (!right.equals(text)) {
      set(right);
    }
    handOver(true);
  }

  /** Hands over what has been typed so far, although it was not sent. */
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
    // What stood before may tell that this is a password.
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

  /** The text with its last word put right, if that is sure. */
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

  /** Where the last character begins, an emoji being one. */
  private int lastCharacter() {
    int start = Math.max(0, text.length() - 64);
    for (Matcher it = LAST_CHARACTER.matcher(text).region(start, text.length()); it.find(); ) {
      start = it.start();
    }
    return start;
  }
}
