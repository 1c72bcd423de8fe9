package org.fedkey.app;

import android.app.Application;
import android.content.Context;
import android.os.Handler;
import android.os.Looper;
import java.io.File;
import java.io.IOException;
import org.fedkey.app.emoji.RecentEmoji;
import org.fedkey.engine.io.Malformed;

/** What the keyboard, the screens and the training job share, in the app's one process. */
public final class App extends Application {
  final Handler main = new Handler(Looper.getMainLooper());
  Preferences preferences;
  RecentEmoji recentEmoji;
  Engine engine;
  Training training;

  /** The screen that is showing, if it follows the engine and the training. */
  Runnable watcher;

  static App of(Context context) {
    return (App) context.getApplicationContext();
  }

  @Override
  public void onCreate() {
    super.onCreate();
    preferences = new Preferences(this);
    engine = new Engine(this);
    recentEmoji = new RecentEmoji(new File(getNoBackupFilesDir(), "emoji.json"), engine.thread);
    training = new Training(this);
    PersonalJob.schedule(this);
  }

  /** Tells the screen that is showing to refresh. Any thread may call this. */
  void changed() {
    main.post(
        () -> {
          if (watcher != null) {
            watcher.run();
          }
        });
  }

  /**
   * Returns a reason to show on a screen. Only the messages of Malformed and IOException are used,
   * as only they are known never to quote typed text.
   */
  static String reason(Throwable failure) {
    boolean safe = failure instanceof Malformed || failure instanceof IOException;
    return safe && failure.getMessage() != null
        ? failure.getMessage()
        : failure.getClass().getSimpleName();
  }
}
