package org.fedkey.app;

import android.inputmethodservice.InputMethodService;
import android.view.KeyEvent;
import android.view.View;
import android.view.ViewGroup;
import android.view.Window;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.InputConnection;
import android.view.inputmethod.InputMethodManager;
import android.widget.LinearLayout;
import java.util.Collections;
import org.fedkey.engine.text.Typed;
import org.fedkey.engine.typing.Draft;
import org.fedkey.engine.typing.Query;
import org.fedkey.engine.typing.Suggestions;

/** The input method. Keys reach the field at once; suggestions follow from the engine's thread. */
public class KeyboardService extends InputMethodService
    implements KeysView.Listener, StripView.Listener, Draft.Field {
  private final LockWatcher lock = new LockWatcher(this, this::followLock);
  private KeysView keys;
  private StripView strip;
  private FieldKind field;
  private Draft draft; // null unless the field may be read
  private String asked; // the text whose suggestions are on their way
  private boolean selecting;
  private boolean locked; // whether the phone was locked when the draft began

  @Override
  public void onCreate() {
    super.onCreate();
    lock.start();
  }

  @Override
  public void onDestroy() {
    lock.stop();
    super.onDestroy();
  }

  @Override
  public View onCreateInputView() {
    keys = new KeysView(this, this);
    strip = new StripView(this, this);
    LinearLayout board = new LinearLayout(this);
    board.setOrientation(LinearLayout.VERTICAL);
    board.setBackgroundColor(getColor(R.color.board));
    int height = getResources().getDimensionPixelSize(R.dimen.strip);
    board.addView(strip, ViewGroup.LayoutParams.MATCH_PARENT, height);
    board.addView(keys);
    Window window = getWindow().getWindow();
    window.setNavigationBarColor(getColor(R.color.board));
    boolean light = getResources().getBoolean(R.bool.light);
    board.setSystemUiVisibility(light ? View.SYSTEM_UI_FLAG_LIGHT_NAVIGATION_BAR : 0);
    return board;
  }

  @Override
  public boolean onEvaluateFullscreenMode() {
    return false;
  }

  /**
   * Ends the draft, because the connection is already the next field's, which may be a password.
   */
  @Override
  public void onStartInput(EditorInfo info, boolean restarting) {
    endDraft();
  }

  @Override
  public void onStartInputView(EditorInfo info, boolean restarting) {
    endDraft();
    field = new FieldKind(info);
    selecting = info.initialSelStart != info.initialSelEnd;
    Engine engine = App.of(this).engine;
    keys.setLetterRows(engine.letterRows());
    keys.start(field);
    // The engine may still be loading a bundle of another language.
    engine.ask(parts -> engine.letterRows(), keys::setLetterRows);
    beginDraft();
  }

  @Override
  public void onFinishInputView(boolean finishingInput) {
    keys.letGo();
    endDraft();
  }

  @Override
  public void onUpdateSelection(int oldFrom, int oldTo, int from, int to, int start, int end) {
    super.onUpdateSelection(oldFrom, oldTo, from, to, start, end);
    selecting = from != to;
    followLock();
    if (draft != null) {
      draft.follow();
      refresh();
    }
  }

  @Override
  public void type(String key) {
    followLock();
    if (draft != null) {
      draft.type(key);
    } else {
      replace(0, 0, key);
    }
    selecting = false;
    refresh();
  }

  @Override
  public void backspace() {
    followLock();
    if (draft == null || selecting || !draft.backspace()) {
      sendDownUpKeyEvents(KeyEvent.KEYCODE_DEL);
    }
    refresh();
  }

  @Override
  public void enter() {
    followLock();
    InputConnection connection = getCurrentInputConnection();
    if (!field.hasAction() && field.isMultiline()) {
      type("\n");
      return;
    }
    if (draft != null) {
      draft.send();
    }
    if (field.hasAction() && connection != null) {
      connection.performEditorAction(field.action());
    } else {
      sendDownUpKeyEvents(KeyEvent.KEYCODE_ENTER);
    }
  }

  @Override
  public void chooseKeyboard() {
    getSystemService(InputMethodManager.class).showInputMethodPicker();
  }

  @Override
  public void pick(int place) {
    followLock();
    if (draft != null) {
      draft.pick(place);
      refresh();
    }
  }

  @Override
  public void keepAsTyped() {
    if (draft != null) {
      draft.keepAsTyped();
      refresh();
    }
  }

  @Override
  public void forget(String word) {
    if (lock.isLocked()) {
      strip.showNote(getString(R.string.unlock_to_forget));
      return;
    }
    App.of(this).engine.forget(word);
    if (draft != null) {
      suggest();
    }
  }

  @Override
  public String before(int length) {
    InputConnection connection = getCurrentInputConnection();
    CharSequence text = connection == null ? null : connection.getTextBeforeCursor(length, 0);
    return text == null ? "" : text.toString();
  }

  @Override
  public String after(int length) {
    InputConnection connection = getCurrentInputConnection();
    CharSequence text = connection == null ? null : connection.getTextAfterCursor(length, 0);
    return text == null ? "" : text.toString();
  }

  @Override
  public boolean mayCorrect() {
    return !selecting && !field.isName();
  }

  @Override
  public void replace(int lengthBefore, int lengthAfter, String with) {
    InputConnection connection = getCurrentInputConnection();
    if (connection != null) {
      connection.beginBatchEdit();
      if (lengthBefore + lengthAfter > 0) {
        connection.deleteSurroundingText(lengthBefore, lengthAfter);
      }
      connection.commitText(with, 1);
      connection.endBatchEdit();
    }
  }

  private void refresh() {
    InputConnection connection = getCurrentInputConnection();
    int type = connection == null ? 0 : getCurrentInputEditorInfo().inputType;
    boolean capitalises = type != 0 && !field.isNumeric();
    keys.suggestShift(capitalises && connection.getCursorCapsMode(type) != 0);
    if (draft != null && draft.strip() == null && !draft.text().equals(asked)) {
      suggest();
    }
  }

  private void suggest() {
    Draft asking = draft;
    boolean forGuest = locked;
    String text = asked = draft.text();
    Query query = draft.query();
    App.of(this)
        .engine
        .ask(
            parts -> asking.wants(text) ? parts.suggest(query, forGuest) : null,
            found -> offer(asking, text, found));
  }

  private void offer(Draft asking, String text, Suggestions found) {
    followLock();
    if (asking == draft) {
      asked = text.equals(asked) ? null : asked;
      draft.offer(text, found);
      if (draft.strip() != null) {
        strip.show(draft.strip());
      }
      refresh();
    }
  }

  private void learn(Typed message, int shown, int picked) {
    App.of(this)
        .engine
        .change(
            parts -> {
              parts.keyboard.learn(Collections.singletonList(message));
              parts.store.count(shown, picked);
            });
  }

  /**
   * Starts a new draft when the phone is locked or unlocked, so that no text or suggestion carries
   * over.
   */
  private void followLock() {
    if (draft != null && locked != lock.isLocked()) {
      endDraft();
      beginDraft();
    }
  }

  /** Anybody may be typing on a locked phone, so nothing is learnt there. */
  private void beginDraft() {
    locked = lock.isLocked();
    strip.showNote(field.isPrivate() ? getString(R.string.private_field) : "");
    if (field.isProse() && field.isLearnt() && !locked) {
      draft = new Draft(this, this::learn, App.of(this).engine::learnTouches);
    } else if (field.isProse()) {
      draft = new Draft(this, (text, shown, picked) -> {}, (word, touches) -> {});
    }
    refresh();
  }

  private void endDraft() {
    if (draft != null) {
      draft.finish();
    }
    draft = null;
    asked = null;
  }
}
