package org.fedkey.engine.typing;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.fedkey.engine.io.Shared;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Redaction;
import org.fedkey.engine.text.Typed;

/**
 * A message being typed into another program's field: picking, autocorrecting and undoing. Only
 * what was typed here is learnt, and not what the field held or what was pasted. Suggestions are
 * worked out elsewhere, and arrive through {@link #offer}.
 */
public final class Draft {
  private static final int WINDOW = Suggester.CONTEXT_CHARACTERS;
  private static final List<String> ENDS_A_WORD = Shared.get("draft.ENDS_A_WORD").texts();
  // These end a word only if a space follows, as links and emoticons hold them too.
  private static final String CLOSERS = Shared.get("draft.CLOSERS").text();
  private static final String OPENERS = Shared.get("draft.OPENERS").text();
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
    if (!field.before(WINDOW).equals(text.substring(Math.max(0, text.length() - WINDOW)))) {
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
      finish();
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
    finish();
  }

  /** Hands over what has been typed so far. */
  public void finish() {
    int from = own;
    while (from > 0 && from < text.length() && !Character.isWhitespace(text.charAt(from - 1))) {
      from++; // the rest of a word, or of a secret, that was there before
    }
    // What stood before may tell that this is a password.
    int start = from;
    List<int[]> secrets = Redaction.secretSpans(text);
    secrets.removeIf(span -> span[0] < start);
    Typed whole = Redaction.hide(new Typed(text, assisted), secrets);
    String message = whole.text.substring(start).replaceFirst("\\s+$", "");
    List<int[]> spans = new ArrayList<>();
    for (int[] span : whole.assisted) {
      if (span[0] >= start) {
        spans.add(new int[] {span[0] - start, span[1] - start});
      }
    }
    if (!message.isEmpty()) {
      learner.learn(new Typed(message, spans), shown, picked);
    }
    assisted.clear();
    own = text.length();
    undo = unchecked = sureOf = null;
    shown = picked = 0;
  }

  private void begin() {
    text = field.before(WINDOW);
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
    int same = 0;
    while (same < Math.min(text.length(), next.length())
        && text.charAt(same) == next.charAt(same)) {
      same++;
    }
    same -= same > 0 && Character.isHighSurrogate(text.charAt(same - 1)) ? 1 : 0;
    field.replace(text.length() - same, next.substring(same));
    text = next;
    suggestions = null;
    undo = unchecked = null;
    spaced = false;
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
