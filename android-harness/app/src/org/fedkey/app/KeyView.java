package org.fedkey.app;

import android.graphics.drawable.Drawable;
import android.graphics.drawable.GradientDrawable;
import android.graphics.drawable.InsetDrawable;
import android.graphics.drawable.StateListDrawable;
import android.util.TypedValue;
import android.view.Gravity;
import android.view.HapticFeedbackConstants;
import android.view.MotionEvent;
import android.view.ViewConfiguration;
import android.widget.TextView;

/** One key. Its view includes the gap to the next key, so that no touch falls between keys. */
final class KeyView extends TextView {
  private static final long REPEAT_MILLISECONDS = 50;

  private final KeysView board;
  private final Runnable timer = this::held;
  private int icon;

  /** Whether the key acts as soon as it is touched, and repeats while it is held. */
  boolean repeats;

  KeyView(KeysView board, CharSequence label, int colour, Runnable action) {
    super(board.getContext());
    this.board = board;
    setText(label);
    setGravity(Gravity.CENTER);
    setMaxLines(1);
    setTextColor(getContext().getColor(colour == R.color.accent ? R.color.on_accent : R.color.ink));
    setTextSize(TypedValue.COMPLEX_UNIT_DIP, label.length() > 1 ? 14 : 22);
    setSoundEffectsEnabled(false);
    StateListDrawable looks = new StateListDrawable();
    looks.addState(new int[] {android.R.attr.state_pressed}, cap(R.color.pressed_key));
    looks.addState(new int[0], cap(colour));
    setBackground(looks);
    setOnClickListener(key -> action.run());
  }

  @Override
  public boolean onTouchEvent(MotionEvent touch) {
    int action = touch.getActionMasked();
    if (action == MotionEvent.ACTION_DOWN) {
      board.touch(this);
      setPressed(true);
      performHapticFeedback(HapticFeedbackConstants.KEYBOARD_TAP);
      postDelayed(timer, ViewConfiguration.getLongPressTimeout());
      if (repeats) {
        performClick();
      }
    } else if (action == MotionEvent.ACTION_UP || action == MotionEvent.ACTION_CANCEL) {
      release(action == MotionEvent.ACTION_UP);
    }
    return true;
  }

  void setIcon(int drawable) {
    if (drawable != icon) {
      icon = drawable;
      setForeground(getContext().getDrawable(drawable));
      setForegroundGravity(Gravity.CENTER);
    }
  }

  void release(boolean acts) {
    boolean pending = isPressed() && !repeats;
    removeCallbacks(timer);
    setPressed(false);
    if (pending && acts) {
      performClick();
    }
  }

  private void held() {
    if (repeats) {
      performClick();
      postDelayed(timer, REPEAT_MILLISECONDS);
    } else if (isLongClickable() && performLongClick()) {
      release(false);
    }
  }

  private Drawable cap(int colour) {
    float dp = getResources().getDisplayMetrics().density;
    GradientDrawable cap = new GradientDrawable();
    cap.setColor(getContext().getColor(colour));
    cap.setCornerRadius(6 * dp);
    int across = Math.round(2.5f * dp);
    int down = Math.round(4 * dp);
    return new InsetDrawable(cap, across, down, across, down);
  }
}
