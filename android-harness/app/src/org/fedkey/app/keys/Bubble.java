package org.fedkey.app.keys;

import android.graphics.Canvas;
import android.graphics.RectF;
import java.util.ArrayList;
import java.util.List;
import org.fedkey.app.R;

/** A row of signs above a key: its preview, or the alternatives that a long press offers. */
final class Bubble {
  private final List<String> signs;
  private final List<RectF> cells = new ArrayList<>();
  private final RectF outline = new RectF();
  private int chosen;

  /**
   * The first sign lies above the key, and the rest on either side in turn, as far as they fit. The
   * bubble may rise above the keys by {@code headroom}.
   */
  Bubble(List<String> signs, RectF key, float cellWidth, float boardWidth, float headroom) {
    this.signs = signs;
    float top = Math.max(-headroom, key.top - key.height());
    float width = Math.min(cellWidth, boardWidth / (signs.size() + 1));
    float first = Math.min(Math.max(0, key.centerX() - width / 2), boardWidth - width);
    for (int n = 0; cells.size() < signs.size() && n <= 2 * signs.size(); n++) {
      float left = first + width * (n % 2 == 0 ? -n / 2 : (n + 1) / 2);
      if (left >= -1 && left + width <= boardWidth + 1) {
        cells.add(new RectF(left, top, left + width, key.top));
        outline.union(left, top, left + width, key.top);
      }
    }
  }

  /** Chooses the sign that is nearest to a finger. */
  void follow(float x) {
    for (int n = 0; n < cells.size(); n++) {
      if (Math.abs(cells.get(n).centerX() - x) < Math.abs(cells.get(chosen).centerX() - x)) {
        chosen = n;
      }
    }
  }

  String chosen() {
    return signs.get(chosen);
  }

  void draw(Canvas canvas, Pen pen) {
    pen.fill(canvas, outline, R.color.pressed_key);
    pen.fill(canvas, cells.get(chosen), R.color.accent);
    for (int n = 0; n < cells.size(); n++) {
      pen.write(canvas, signs.get(n), cells.get(n), n == chosen ? R.color.on_accent : R.color.ink);
    }
  }
}
