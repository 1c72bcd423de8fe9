package org.fedkey.app;

import android.app.Activity;
import android.app.AlertDialog;
import android.view.View;
import android.view.WindowInsets;
import android.widget.TextView;
import java.io.IOException;
import java.util.function.Consumer;

/** The base class of the app's screens, with helpers for their views and requests. */
abstract class Screen extends Activity {
  /** A request to the aggregator. */
  interface Request<T> {
    T send() throws IOException;
  }

  /**
   * From Android 15 on, the window lies under the title, the system's bars and the keyboard. The
   * page's parent makes room for them, because a ScrollView that was padded itself would leave the
   * field in use under the keyboard.
   */
  @Override
  public void onContentChanged() {
    findViewById(android.R.id.content).setOnApplyWindowInsetsListener(Screen::makeRoom);
  }

  private static WindowInsets makeRoom(View parent, WindowInsets insets) {
    parent.setPadding(
        insets.getSystemWindowInsetLeft(),
        insets.getSystemWindowInsetTop(),
        insets.getSystemWindowInsetRight(),
        insets.getSystemWindowInsetBottom());
    return insets.consumeSystemWindowInsets();
  }

  App app() {
    return App.of(this);
  }

  void onClick(int id, Runnable action) {
    findViewById(id).setOnClickListener(view -> action.run());
  }

  void show(int id, boolean shown) {
    findViewById(id).setVisibility(shown ? View.VISIBLE : View.GONE);
  }

  void write(int id, CharSequence text) {
    this.<TextView>findViewById(id).setText(text);
  }

  String read(int id) {
    return this.<TextView>findViewById(id).getText().toString();
  }

  void confirm(CharSequence question, int yes, Runnable action) {
    if (!isDestroyed()) {
      new AlertDialog.Builder(this)
          .setMessage(question)
          .setPositiveButton(yes, (dialog, button) -> action.run())
          .setNegativeButton(android.R.string.cancel, null)
          .show();
    }
  }

  /** Sends a request off the main thread. The answer or the failure arrives on the main thread. */
  <T> void send(Request<T> request, Consumer<T> then, Consumer<Exception> otherwise) {
    Runnable work =
        () -> {
          try {
            T answer = request.send();
            app().main.post(() -> then.accept(answer));
          } catch (IOException | RuntimeException e) {
            app().main.post(() -> otherwise.accept(e));
          }
        };
    new Thread(work, "fedkey account").start();
  }
}
