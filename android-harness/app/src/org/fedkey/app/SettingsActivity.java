package org.fedkey.app;

import android.content.Intent;
import android.os.Bundle;
import android.view.ViewGroup;
import android.widget.SeekBar;
import android.widget.Switch;
import org.fedkey.app.Preferences.Option;

/** The settings screen. The keyboard takes up a change when it next shows. */
public final class SettingsActivity extends Screen implements SeekBar.OnSeekBarChangeListener {
  private static final int LOWEST = 70; // percent of the usual height
  private static final int HIGHEST = 140;
  private static final int STEP = 10;

  @Override
  protected void onCreate(Bundle state) {
    super.onCreate(state);
    setContentView(R.layout.settings);
    Preferences preferences = app().preferences;
    for (Option option : Option.values()) {
      boolean isOfKeys = option.compareTo(Option.NUMBER_ROW) >= 0;
      ViewGroup group = findViewById(isOfKeys ? R.id.key_options : R.id.typing_options);
      Switch toggle = (Switch) getLayoutInflater().inflate(R.layout.option, group, false);
      toggle.setText(option.label);
      toggle.setChecked(preferences.isOn(option));
      toggle.setOnCheckedChangeListener((view, on) -> preferences.set(option, on));
      group.addView(toggle);
    }
    SeekBar height = findViewById(R.id.height);
    height.setMax((HIGHEST - LOWEST) / STEP);
    height.setProgress((preferences.height() - LOWEST) / STEP);
    height.setOnSeekBarChangeListener(this);
    write(R.id.height_label, getString(R.string.height, preferences.height()));
    onClick(R.id.own_words, () -> startActivity(new Intent(this, WordsActivity.class)));
    onClick(R.id.open_setup, () -> startActivity(new Intent(this, SetupActivity.class)));
  }

  @Override
  public void onProgressChanged(SeekBar bar, int steps, boolean byPerson) {
    app().preferences.setHeight(LOWEST + STEP * steps);
    write(R.id.height_label, getString(R.string.height, app().preferences.height()));
  }

  @Override
  public void onStartTrackingTouch(SeekBar bar) {}

  @Override
  public void onStopTrackingTouch(SeekBar bar) {}
}
