package org.fedkey.app.keys;

import android.graphics.Canvas;
import android.graphics.RectF;
import android.graphics.drawable.Drawable;
import android.os.Bundle;
import android.view.InputDevice;
import android.view.MotionEvent;
import android.view.View;
import android.view.accessibility.AccessibilityManager;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import java.util.List;
import org.fedkey.app.R;

/**
 * Draws one key, and presents it to a screen reader. Touches go to {@link Finger}. The view reaches
 * to the next key or to the edge of the board, so that there is a key under every point.
 */
final class KeyView extends View {
  private static final int FIRST_ALTERNATIVE = 0x3f000000; // above Android's own actions' numbers

  final Key key;

  /** The key without the margin that it has at the board's edge, in the board's coordinates. */
  final RectF cap = new RectF();

  private final KeysView board;
  private final Pen pen;
  private String label = "";
  private Drawable icon;
  private int iconId;

  KeyView(KeysView board, Key key) {
    super(board.getContext());
    this.board = board;
    this.key = key;
    pen = board.pen;
    setSoundEffectsEnabled(false);
    setOnClickListener(view -> board.act(key, null));
    if (key.role == Key.Role.SPACE || key.holdsSettings) {
      setOnLongClickListener(view -> board.actOnHold(key));
    }
  }

  void setLabel(String next) {
    label = next;
    setContentDescription(next);
    invalidate();
  }

  void setIcon(int drawable, int description) {
    if (drawable != iconId) {
      iconId = drawable;
      icon = getContext().getDrawable(drawable);
      setContentDescription(getContext().getString(description));
      invalidate();
    }
  }

  @Override
  protected void dispatchSetPressed(boolean pressed) {
    invalidate();
  }

  @Override
  protected void onDraw(Canvas canvas) {
    boolean isAction = key.role == Key.Role.ENTER;
    int colour = isAction ? R.color.accent : key.isShaded ? R.color.special_key : R.color.key;
    RectF face = pen.faceOf(cap);
    canvas.translate(-getLeft(), -getTop());
    pen.fill(canvas, face, isPressed() ? R.color.pressed_key : colour);
    if (icon != null) {
      pen.draw(canvas, icon, face.centerX(), face.centerY(), 24);
    } else {
      pen.write(canvas, label, face, isAction ? R.color.on_accent : R.color.ink);
    }
    float inset = 7 * pen.dp;
    if (key.holdsSettings) {
      pen.draw(canvas, board.settingsIcon, face.right - inset, face.top + inset, 10);
    } else {
      pen.writeHint(canvas, key.hint, face.right - 0.9f * inset, face.top + 1.6f * inset);
    }
    canvas.translate(getLeft(), getTop());
  }

  /**
   * Types when a finger that explores with a screen reader is lifted. A finger that slides on to
   * another key leaves from outside this view, and a cancelled one from (0, 0).
   */
  @Override
  public boolean onHoverEvent(MotionEvent event) {
    boolean handled = super.onHoverEvent(event);
    float x = event.getX();
    float y = event.getY();
    if (event.getActionMasked() == MotionEvent.ACTION_HOVER_EXIT
        && x > 0
        && y > 0
        && x < getWidth()
        && y < getHeight()
        && !event.isFromSource(InputDevice.SOURCE_MOUSE)
        && getContext().getSystemService(AccessibilityManager.class).isTouchExplorationEnabled()) {
      post(this::performClick); // the key may turn the page, which must not remove it mid-event
    }
    return handled;
  }

  /** A screen reader lists what a long press offers among the key's actions. */
  @Override
  public void onInitializeAccessibilityNodeInfo(AccessibilityNodeInfo node) {
    super.onInitializeAccessibilityNodeInfo(node);
    List<String> more = board.alternativesOf(key);
    for (int n = 0; n < more.size(); n++) {
      node.addAction(new AccessibilityAction(FIRST_ALTERNATIVE + n, more.get(n)));
    }
  }

  @Override
  public boolean performAccessibilityAction(int action, Bundle arguments) {
    int chosen = action - FIRST_ALTERNATIVE;
    if (chosen < 0 || chosen >= key.alternatives.size()) {
      return super.performAccessibilityAction(action, arguments);
    }
    board.type(board.alternativesOf(key).get(chosen), null);
    return true;
  }
}
