package org.fedkey.app.keys;

import android.content.Context;
import android.graphics.Typeface;
import android.util.TypedValue;
import android.view.Gravity;
import android.widget.ImageView;
import android.widget.LinearLayout;
import android.widget.TextView;
import org.fedkey.app.R;
import org.fedkey.app.emoji.Catalogue;
import org.fedkey.engine.typing.Suggestions;

/** The suggestions: the best word in the middle, and emoji at the end. */
public final class StripView extends LinearLayout {
  public interface Listener {
    /** Picks the suggestion with this index. The words come before the emoji. */
    void pick(int place);

    void keepAsTyped();

    void forget(String word);
  }

  private static final float EMOJI_WIDTH = 0.45f; // as a share of a word's width

  private final ImageView badge;
  private Listener listener;
  private boolean showsEmoji;

  public StripView(Context context) {
    super(context);
    setBaselineAligned(false);
    badge = new ImageView(context);
    badge.setImageResource(R.drawable.incognito);
    badge.setScaleType(ImageView.ScaleType.CENTER);
    badge.setContentDescription(context.getString(R.string.incognito));
    addView(badge, getResources().getDimensionPixelSize(R.dimen.strip), LayoutParams.MATCH_PARENT);
  }

  public void setListener(Listener next) {
    listener = next;
  }

  public void setIncognito(boolean incognito) {
    badge.setVisibility(incognito ? VISIBLE : GONE);
  }

  public void showNote(CharSequence note) {
    clear();
    add(note, 1, 13).setAlpha(0.7f);
  }

  public void show(Suggestions strip, boolean withEmoji) {
    showsEmoji = withEmoji;
    clear();
    if (strip.corrects) {
      add("“" + strip.typed + "”", 1, 17).setOnClickListener(cell -> listener.keepAsTyped());
    } else {
      addWord(strip, 1);
    }
    TextView best = addWord(strip, 0);
    if (strip.corrects) {
      best.setTypeface(Typeface.DEFAULT_BOLD);
      best.setTextColor(getContext().getColor(R.color.accent));
    }
    addWord(strip, strip.corrects ? 1 : 2);
    for (int n = 0; withEmoji && n < strip.emoji.size(); n++) {
      int place = strip.words.size() + n;
      if (Catalogue.canDraw(strip.emoji.get(n))) {
        add(strip.emoji.get(n), EMOJI_WIDTH, 22).setOnClickListener(cell -> listener.pick(place));
      }
    }
  }

  /** On a wide screen, the suggestions stay above the keys. */
  @Override
  protected void onMeasure(int width, int height) {
    int spare =
        MeasureSpec.getSize(width) - getResources().getDimensionPixelSize(R.dimen.widest_keys);
    setPadding(Math.max(0, spare / 2), 0, Math.max(0, spare / 2), 0);
    super.onMeasure(width, height);
  }

  private void clear() {
    removeViews(1, getChildCount() - 1); // all but the badge
  }

  private TextView addWord(Suggestions strip, int place) {
    if (place >= strip.words.size()) {
      return add("", 1, 17);
    }
    String word = strip.words.get(place);
    TextView cell = add(word, 1, 17);
    cell.setOnClickListener(picked -> listener.pick(place));
    cell.setOnLongClickListener(
        held -> {
          clear();
          String question = getContext().getString(R.string.forget, word);
          add(question, 2, 17).setOnClickListener(yes -> listener.forget(word));
          add(getContext().getString(R.string.keep), 1, 17)
              .setOnClickListener(no -> show(strip, showsEmoji));
          return true;
        });
    return cell;
  }

  private TextView add(CharSequence text, float width, int size) {
    TextView cell = new TextView(getContext());
    cell.setText(text);
    cell.setGravity(Gravity.CENTER);
    cell.setMaxLines(1);
    cell.setAutoSizeTextTypeUniformWithConfiguration(9, size, 1, TypedValue.COMPLEX_UNIT_DIP);
    cell.setTextColor(getContext().getColor(R.color.ink));
    addView(cell, new LayoutParams(0, LayoutParams.MATCH_PARENT, width));
    return cell;
  }
}
