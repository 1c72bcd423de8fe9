package org.fedkey.app;

import android.content.Intent;
import android.inputmethodservice.InputMethodService;
import android.view.WindowInsets;
import android.view.inputmethod.InputMethodManager;
import android.widget.LinearLayout;
import org.fedkey.app.emoji.EmojiPicker;
import org.fedkey.app.field.FieldKind;
import org.fedkey.app.keys.KeysView;
import org.fedkey.app.keys.StripView;

/** The keyboard's window: the strip and the keys, or the emoji picker in their place. */
final class Board extends LinearLayout implements KeysView.Host, EmojiPicker.Host {
  final StripView strip;
  final KeysView keys;

  private final InputMethodService service;
  private final App app;
  private final EmojiPicker picker;
  private final int stripHeight;
  private FieldKind field;
  private Typing typing;
  private boolean wantsShift;

  Board(InputMethodService service) {
    super(service);
    this.service = service;
    app = App.of(service);
    strip = new StripView(service);
    picker = new EmojiPicker(service, this, app.recentEmoji);
    keys = new KeysView(service, this, app.preferences, app.engine.alphabet());
    stripHeight = getResources().getDimensionPixelSize(R.dimen.strip);
    setOrientation(VERTICAL);
    setLayoutDirection(LAYOUT_DIRECTION_LTR);
    setClipChildren(false); // the bubbles of the top row lie over the strip
    setBackgroundColor(service.getColor(R.color.board));
    boolean light = getResources().getBoolean(R.bool.light);
    setSystemUiVisibility(light ? SYSTEM_UI_FLAG_LIGHT_NAVIGATION_BAR : 0);
    addView(strip, LayoutParams.MATCH_PARENT, stripHeight);
    addView(picker, LayoutParams.MATCH_PARENT, 0);
    addView(keys);
  }

  void start(FieldKind kind, Typing receiver) {
    field = kind;
    typing = receiver;
    wantsShift = false;
    strip.setListener(receiver);
    keys.setAlphabet(app.engine.alphabet());
    // The engine may still be loading a bundle of another language.
    app.engine.ask(parts -> app.engine.alphabet(), keys::setAlphabet);
    closeEmoji();
  }

  void setPrivacy(boolean locked, boolean incognito, boolean learning) {
    strip.setIncognito(incognito);
    picker.setPrivacy(!locked, learning);
    if (picker.getVisibility() == VISIBLE) {
      openEmoji();
    }
  }

  void suggestShift(boolean wanted) {
    wantsShift = wanted;
    if (picker.getVisibility() != VISIBLE) {
      keys.suggestShift(wanted);
    }
  }

  /**
   * Keeps the keys clear of the navigation bar and of a cutout. From Android 15 on, the window lies
   * under them. Before that, the window has already made room, and these insets are zero.
   */
  @Override
  public WindowInsets onApplyWindowInsets(WindowInsets insets) {
    int bottom = insets.getSystemWindowInsetBottom();
    setPadding(insets.getSystemWindowInsetLeft(), 0, insets.getSystemWindowInsetRight(), bottom);
    return insets;
  }

  @Override
  protected void onAttachedToWindow() {
    super.onAttachedToWindow();
    requestApplyInsets(); // after a rotation, this is a new view in the same window
  }

  @Override
  public void openEmoji() {
    showPicker(stripHeight + keys.wantedHeight());
    keys.setVisibility(GONE);
    picker.open(typing);
  }

  @Override
  public void searchEmoji(KeysView.Listener search) {
    showPicker(2 * stripHeight);
    keys.setVisibility(VISIBLE);
    keys.start(FieldKind.forSearch(), search);
  }

  @Override
  public void closeEmoji() {
    picker.setVisibility(GONE);
    strip.setVisibility(VISIBLE);
    keys.setVisibility(VISIBLE);
    keys.start(field, typing);
    keys.suggestShift(wantsShift);
  }

  @Override
  public void openSettings() {
    service.requestHideSelf(0);
    service.startActivity(
        new Intent(service, SettingsActivity.class).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK));
  }

  @Override
  public void chooseKeyboard() {
    service.getSystemService(InputMethodManager.class).showInputMethodPicker();
  }

  private void showPicker(int height) {
    strip.setVisibility(GONE);
    picker.setVisibility(VISIBLE);
    picker.setLayoutParams(new LayoutParams(LayoutParams.MATCH_PARENT, height));
  }
}
