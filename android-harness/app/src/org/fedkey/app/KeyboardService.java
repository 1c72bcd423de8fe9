package org.fedkey.app;

import android.inputmethodservice.InputMethodService;
import android.view.View;
import android.view.inputmethod.EditorInfo;
import org.fedkey.app.Preferences.Option;
import org.fedkey.app.field.FieldCopy;
import org.fedkey.app.field.FieldKind;

/** The input method. It follows Android from field to field, and leaves the rest to Typing. */
public class KeyboardService extends InputMethodService {
  private final LockWatcher lock = new LockWatcher(this, this::followLock);
  private final FieldCopy copy = new FieldCopy(this::getCurrentInputConnection, this::corrects);
  private Board board;
  private EditorInfo started;
  private FieldKind field;
  private Typing typing; // null while the keyboard is hidden

  @Override
  public void onCreate() {
    super.onCreate();
    lock.start();
  }

  @Override
  public void onDestroy() {
    lock.stop();
    super.onDestroy();
    endTyping();
  }

  @Override
  public View onCreateInputView() {
    endTyping();
    board = new Board(this);
    getWindow().getWindow().setNavigationBarColor(getColor(R.color.board));
    return board;
  }

  @Override
  public boolean onEvaluateFullscreenMode() {
    return false;
  }

  /**
   * Ends the typing without a last read, because the connection is already the next field's, which
   * may be a password. The selection is taken here, and not when the keyboard shows, because
   * Android gives the same, older one each time that it shows.
   */
  @Override
  public void onStartInput(EditorInfo info, boolean restarting) {
    endTyping();
    if (info != started) { // a rotation repeats the call, with the selection as it was at first
      copy.reset(info.initialSelStart, info.initialSelEnd);
    }
    started = info;
  }

  @Override
  public void onStartInputView(EditorInfo info, boolean restarting) {
    endTyping();
    field = new FieldKind(info);
    typing = new Typing(this, board, field, copy, lock);
    board.start(field, typing);
    typing.begin();
  }

  @Override
  public void onFinishInputView(boolean finishingInput) {
    if (typing != null && !finishingInput) {
      typing.readBack();
    }
    endTyping();
  }

  /** Android calls this while the keyboard is hidden too. */
  @Override
  public void onUpdateSelection(int oldFrom, int oldTo, int from, int to, int start, int end) {
    super.onUpdateSelection(oldFrom, oldTo, from, to, start, end);
    if (!copy.report(from, to) && typing != null) {
      typing.follow();
    }
  }

  private boolean corrects() {
    return field.wantsCorrection() && App.of(this).preferences.isOn(Option.AUTOCORRECT);
  }

  private void followLock() {
    if (typing != null) {
      typing.followPrivacy();
    }
  }

  private void endTyping() {
    if (typing != null) {
      board.keys.letGo();
      typing.end();
    }
    typing = null;
  }
}
