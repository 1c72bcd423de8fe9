package org.fedkey.app;

import android.content.Context;
import android.content.SharedPreferences;
import org.fedkey.engine.text.Letters;

/** The person's settings. They hold nothing that was typed. */
public final class Preferences {
  /**
   * A setting that is on or off. Its name in lower case is its stored key, so it must not change.
   */
  public enum Option {
    AUTOCORRECT(R.string.option_autocorrect, true),
    EMOJI_SUGGESTIONS(R.string.option_emoji, true),
    GLIDE(R.string.option_glide, true),
    INCOGNITO(R.string.option_incognito, false),
    NUMBER_ROW(R.string.option_number_row, false),
    PREVIEW(R.string.option_preview, true),
    VIBRATION(R.string.option_vibration, true),
    SOUND(R.string.option_sound, false);

    final int label;
    private final boolean byDefault;
    private final String key = Letters.lower(name());

    Option(int label, boolean byDefault) {
      this.label = label;
      this.byDefault = byDefault;
    }
  }

  private static final String HEIGHT = "height";

  private final SharedPreferences stored;

  Preferences(Context context) {
    stored = context.getSharedPreferences("settings", Context.MODE_PRIVATE);
  }

  public boolean isOn(Option option) {
    return stored.getBoolean(option.key, option.byDefault);
  }

  void set(Option option, boolean on) {
    stored.edit().putBoolean(option.key, on).apply();
  }

  /** Returns the height of the keys, as a percentage of the usual height. */
  public int height() {
    return stored.getInt(HEIGHT, 100);
  }

  void setHeight(int percent) {
    stored.edit().putInt(HEIGHT, percent).apply();
  }
}
