package org.fedkey.app;

import android.content.Context;
import android.os.SystemClock;
import android.view.Gravity;
import android.view.ViewConfiguration;
import android.widget.LinearLayout;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.text.Letters;

/** The keys: the letter rows of the language pack, and two pages of symbols. */
final class KeysView extends LinearLayout {
  interface Listener {
    void type(String key);

    void backspace();

    void enter();

    void chooseKeyboard();
  }

  private enum Shift {
    OFF,
    AUTOMATIC,
    DECLINED, // the person has switched the automatic shift off
    ONCE,
    LOCKED
  }

  private static final float WIDTH = 10; // of a row, in keys of the usual width
  private static final float MIN_SIDE_KEY = 1.25f; // the least width of shift and backspace
  private static final String[] DIGITS = {"1234567890", "@#$%&-+()/", "*\"':;!?"};
  private static final String[] SYMBOLS = {"~`|•€£¥^°=", "_\\<>[]{}×÷", "©®™§¿¡…"};

  private final Listener listener;
  private final Map<KeyView, String> letters = new HashMap<>();
  private String[] letterRows;
  private FieldKind field;
  private Shift shift = Shift.OFF;
  private long lockBefore; // when another tap on shift no longer locks it
  private KeyView shiftKey;
  private KeyView touched;
  private boolean showsLetters;

  KeysView(Context context, Listener listener) {
    super(context);
    this.listener = listener;
    setOrientation(VERTICAL);
    setLayoutDirection(LAYOUT_DIRECTION_LTR);
  }

  /** Sets the letters of each row, and shows them at once if letters are showing. */
  void setLetterRows(List<String> rows) {
    String[] next = rows.toArray(new String[0]);
    if (!Arrays.equals(next, letterRows)) {
      letterRows = next;
      if (showsLetters) {
        show(letterRows);
      }
    }
  }

  void start(FieldKind kind) {
    field = kind;
    shift = Shift.OFF;
    show(kind.isNumeric() ? DIGITS : letterRows);
  }

  /** Shifts or unshifts as the field asks, unless the person has pressed shift themselves. */
  void suggestShift(boolean wanted) {
    if (shift == Shift.OFF || shift == Shift.AUTOMATIC) {
      setShift(wanted ? Shift.AUTOMATIC : Shift.OFF);
    }
  }

  /**
   * Records that a key went down. Any key that is still down acts now, so that two thumbs type in
   * the order in which they land.
   */
  void touch(KeyView key) {
    if (touched != null) {
      touched.release(true);
    }
    touched = key;
  }

  void letGo() {
    if (touched != null) {
      touched.release(false);
    }
  }

  private void show(String[] page) {
    letGo();
    removeAllViews();
    letters.clear();
    showsLetters = page == letterRows;
    float keyWidth = keyWidth(page);
    for (int n = 0; n < page.length; n++) {
      LinearLayout row = addRow();
      float margin = (WIDTH - keyWidth * page[n].length()) / 2;
      boolean isLast = n == page.length - 1;
      if (isLast && showsLetters) {
        shiftKey = add(row, "", margin, R.color.special_key, this::pressShift);
        shiftKey.setContentDescription(getContext().getString(R.string.shift));
      } else if (isLast) {
        String[] other = page == DIGITS ? SYMBOLS : DIGITS;
        add(row, other == DIGITS ? "?123" : "=\\<", margin, R.color.special_key, () -> show(other));
      }
      for (char sign : page[n].toCharArray()) {
        String key = String.valueOf(sign);
        letters.put(add(row, key, keyWidth, R.color.key, () -> type(key)), key);
      }
      if (isLast) {
        KeyView backspace = add(row, "", margin, R.color.special_key, listener::backspace);
        backspace.setContentDescription(getContext().getString(R.string.backspace));
        backspace.setIcon(R.drawable.backspace);
        backspace.repeats = true;
      }
    }
    addBottomRow();
    setShift(shift);
  }

  private void addBottomRow() {
    LinearLayout row = addRow();
    Runnable turnPage = () -> show(showsLetters ? DIGITS : letterRows);
    add(row, showsLetters ? "?123" : "ABC", 1.5f, R.color.special_key, turnPage);
    add(row, field.mark(), 1, R.color.special_key, () -> type(field.mark()));
    KeyView space = add(row, "", 4.5f, R.color.key, this::pressSpace);
    space.setContentDescription(getContext().getString(R.string.space));
    space.setOnLongClickListener(
        key -> {
          listener.chooseKeyboard();
          return true;
        });
    add(row, ".", 1, R.color.special_key, () -> type("."));
    CharSequence action = field.actionLabel(getContext());
    KeyView enter = add(row, action == null ? "" : action, 2, R.color.accent, listener::enter);
    enter.setContentDescription(action == null ? getContext().getString(R.string.enter) : action);
    if (action == null) {
      enter.setIcon(R.drawable.enter);
    }
  }

  private void type(String key) {
    String cased = cased(key);
    lockBefore = 0;
    setShift(shift == Shift.LOCKED ? shift : Shift.OFF);
    listener.type(cased);
    if (key.equals("'") && !field.isNumeric()) {
      show(letterRows);
    }
  }

  private void pressSpace() {
    type(" ");
    if (!showsLetters && field.isProse()) {
      show(letterRows);
    }
  }

  private void pressShift() {
    long now = SystemClock.uptimeMillis();
    boolean twice = shift != Shift.LOCKED && now < lockBefore;
    lockBefore = now + ViewConfiguration.getDoubleTapTimeout();
    setShift(twice ? Shift.LOCKED : isShifted() ? Shift.DECLINED : Shift.ONCE);
  }

  private void setShift(Shift next) {
    shift = next;
    if (showsLetters) {
      letters.forEach(
          (view, key) -> {
            if (!cased(key).contentEquals(view.getText())) {
              view.setText(cased(key));
            }
          });
      int once = isShifted() ? R.drawable.shifted : R.drawable.shift;
      shiftKey.setIcon(shift == Shift.LOCKED ? R.drawable.shift_locked : once);
    }
  }

  private boolean isShifted() {
    return shift != Shift.OFF && shift != Shift.DECLINED;
  }

  private String cased(String key) {
    return isShifted() ? Letters.upper(key) : key;
  }

  private LinearLayout addRow() {
    LinearLayout row = new LinearLayout(getContext());
    row.setWeightSum(WIDTH);
    row.setBaselineAligned(false);
    row.setGravity(Gravity.CENTER_HORIZONTAL);
    addView(row, LayoutParams.MATCH_PARENT, getResources().getDimensionPixelSize(R.dimen.row));
    return row;
  }

  private KeyView add(LinearLayout row, CharSequence label, float width, int colour, Runnable act) {
    KeyView key = new KeyView(this, label, colour, act);
    row.addView(key, new LayoutParams(0, LayoutParams.MATCH_PARENT, width));
    return key;
  }

  /** Returns 1, or less if a row would not fit, as the eleven keys of a German row would not. */
  private static float keyWidth(String[] page) {
    float width = Math.min(1, (WIDTH - 2 * MIN_SIDE_KEY) / page[page.length - 1].length());
    for (String row : page) {
      width = Math.min(width, WIDTH / row.length());
    }
    return width;
  }
}
