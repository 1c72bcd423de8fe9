package org.fedkey.app.keys;

import android.content.Context;
import android.graphics.Canvas;
import android.graphics.Paint;
import android.graphics.RectF;
import android.graphics.drawable.Drawable;
import org.fedkey.app.R;

/** Draws the caps, labels and icons of the keys, and of the bubbles above them. */
final class Pen {
  final float dp;

  private final Context context;
  private final Paint paint = new Paint(Paint.ANTI_ALIAS_FLAG);
  private final RectF face = new RectF();

  Pen(Context context) {
    this.context = context;
    dp = context.getResources().getDisplayMetrics().density;
    paint.setTextAlign(Paint.Align.CENTER);
  }

  /** Returns the visible part of a cap. The rectangle is reused by the next call. */
  RectF faceOf(RectF cap) {
    face.set(cap);
    face.inset(2.5f * dp, Math.min(4 * dp, cap.height() / 14));
    return face;
  }

  void fill(Canvas canvas, RectF box, int colour) {
    paint.setColor(context.getColor(colour));
    canvas.drawRoundRect(box, 6 * dp, 6 * dp, paint);
  }

  /** Writes in the middle of a box, as large as suits a sign or a word, and fits. */
  void write(Canvas canvas, String text, RectF box, int colour) {
    float largest = context.getResources().getDimension(R.dimen.letter);
    float size = Math.min(largest, 0.62f * box.height()) * (text.length() > 1 ? 0.66f : 1);
    paint.setColor(context.getColor(colour));
    paint.setTextSize(size);
    paint.setTextSize(
        size * Math.min(1, 0.9f * box.width() / Math.max(1, paint.measureText(text))));
    float baseline = box.centerY() - (paint.ascent() + paint.descent()) / 2;
    canvas.drawText(text, box.centerX(), baseline, paint);
  }

  void writeHint(Canvas canvas, String hint, float x, float baseline) {
    paint.setColor(context.getColor(R.color.hint));
    paint.setTextSize(10 * dp);
    canvas.drawText(hint, x - Math.max(0, hint.length() - 1) * 4 * dp, baseline, paint);
  }

  void draw(Canvas canvas, Drawable icon, float x, float y, int sizeInDp) {
    int half = Math.round(sizeInDp * dp / 2);
    icon.setBounds((int) x - half, (int) y - half, (int) x + half, (int) y + half);
    icon.draw(canvas);
  }
}
