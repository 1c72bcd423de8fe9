package org.fedkey.app;

import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.app.Activity;
import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.os.Binder;
import android.os.IBinder;
import android.os.Looper;
import android.os.SystemClock;
import android.text.TextUtils;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.view.ViewGroup;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.InputConnection;
import android.view.inputmethod.InputConnectionWrapper;
import android.view.inputmethod.InputMethod;
import android.widget.EditText;
import android.widget.TextView;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.fedkey.engine.io.Stop;
import org.robolectric.Robolectric;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.util.ReflectionHelpers;

/** A person at the keyboard: real touches on its window, into a real text field. */
final class Hands {
  final App app = (App) RuntimeEnvironment.getApplication();
  final KeyboardService service = Robolectric.setupService(KeyboardService.class);
  final List<Integer> actions = new ArrayList<>();
  EditText field;
  boolean waitsForTheEngine = true;

  /** How often the keyboard has asked for the field's text. */
  int reads;

  private final InputMethod method = service.onCreateInputMethodInterface();
  private final Activity screen = Robolectric.setupActivity(Activity.class);

  Hands() {
    // What the system does when it binds a keyboard, short of a display area, which is not
    // simulated.
    ReflectionHelpers.callInstanceMethod(
        service.getWindow(),
        "setToken",
        ReflectionHelpers.ClassParameter.from(IBinder.class, new Binder()));
  }

  void focus(int type, int options) {
    focus(type, options, UnaryOperator.identity());
  }

  /** The program may give the keyboard another connection in place of the field's own. */
  void focus(int type, int options, UnaryOperator<InputConnection> connect) {
    field =
        new EditText(screen) {
          @Override
          protected void onSelectionChanged(int from, int to) {
            app.main.post(() -> service.onUpdateSelection(-1, -1, from, to, -1, -1));
          }
        };
    field.setInputType(type);
    field.setImeOptions(options);
    field.setOnEditorActionListener((view, action, key) -> key == null && actions.add(action));
    screen.setContentView(field);
    field.requestFocus();
    EditorInfo info = new EditorInfo();
    method.startInput(counting(connect.apply(field.onCreateInputConnection(info))), info);
    service.showWindow(true);
    pause();
  }

  String text() {
    return field.getText().toString();
  }

  void type(String keys) {
    for (String key : keys.split("")) {
      tap(key.equals(" ") ? "Space" : key);
    }
  }

  void tap(String label) {
    hold(label, 0);
  }

  void hold(String label, int milliseconds) {
    View view = find(label);
    touch(view, MotionEvent.ACTION_DOWN);
    shadowOf(Looper.getMainLooper()).idleFor(Duration.ofMillis(milliseconds));
    touch(view, MotionEvent.ACTION_UP);
    pause();
  }

  void touch(View view, int action) {
    long now = SystemClock.uptimeMillis();
    view.dispatchTouchEvent(MotionEvent.obtain(now, now, action, 5, 5, 0));
  }

  /** In the strip or else among the keys, by what it shows or what a screen reader says. */
  View find(String label) {
    Deque<View> views = new ArrayDeque<>(List.of(board().getChildAt(1), board().getChildAt(0)));
    while (!views.isEmpty()) {
      View view = views.removeFirst();
      if (view instanceof ViewGroup group) {
        for (int n = group.getChildCount() - 1; n >= 0; n--) {
          views.addFirst(group.getChildAt(n));
        }
      } else if (label.contentEquals(((TextView) view).getText())
          || TextUtils.equals(label, view.getContentDescription())) {
        return view;
      }
    }
    throw new AssertionError("nothing shows " + label + "; the strip has " + strip());
  }

  List<String> strip() {
    ViewGroup strip = (ViewGroup) board().getChildAt(0);
    List<String> cells = new ArrayList<>();
    for (int n = 0; n < strip.getChildCount(); n++) {
      cells.add(((TextView) strip.getChildAt(n)).getText().toString());
    }
    cells.removeIf(String::isEmpty);
    return cells;
  }

  ViewGroup board() {
    ViewGroup area = service.getWindow().findViewById(android.R.id.inputArea);
    return (ViewGroup) area.getChildAt(0);
  }

  /** What the store holds once the keyboard has been put away. */
  List<String> stored() throws IOException {
    service.hideWindow();
    settle();
    return app.engine.parts().store.texts();
  }

  private void pause() {
    if (waitsForTheEngine) {
      settle();
    } else {
      shadowOf(Looper.getMainLooper()).idle();
    }
  }

  /** Until the engine has answered all that it has been asked. */
  static void settle() {
    App app = (App) RuntimeEnvironment.getApplication();
    for (int round = 0; round < 3; round++) {
      AtomicBoolean answered = new AtomicBoolean();
      shadowOf(Looper.getMainLooper()).idle();
      app.engine.ask(parts -> true, answered::set);
      await(() -> answered.get() || app.engine.problem != null);
    }
    assertNull(app.engine.problem);
  }

  static void await(BooleanSupplier condition) {
    for (long end = System.nanoTime() + 180_000_000_000L; !condition.getAsBoolean(); ) {
      assertTrue("timed out", System.nanoTime() < end);
      Stop.orSleep(0.003);
      shadowOf(Looper.getMainLooper()).idle();
    }
  }

  /** Into the folder that the property {@code pictures} names. */
  static Bitmap draw(View view, String name) throws IOException {
    Bitmap picture =
        Bitmap.createBitmap(view.getWidth(), view.getHeight(), Bitmap.Config.ARGB_8888);
    view.draw(new Canvas(picture));
    try (OutputStream out =
        new FileOutputStream(new File(System.getProperty("pictures"), name + ".png"))) {
      picture.compress(Bitmap.CompressFormat.PNG, 100, out);
    }
    return picture;
  }

  private InputConnection counting(InputConnection real) {
    return new InputConnectionWrapper(real, false) {
      @Override
      public CharSequence getTextBeforeCursor(int length, int flags) {
        reads++;
        return super.getTextBeforeCursor(length, flags);
      }

      @Override
      public CharSequence getTextAfterCursor(int length, int flags) {
        reads++;
        return super.getTextAfterCursor(length, flags);
      }

      @Override
      public boolean sendKeyEvent(KeyEvent event) {
        return field.dispatchKeyEvent(event);
      }
    };
  }
}
