package org.fedkey.app;

import java.io.File;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.fedkey.engine.device.Releases;
import org.fedkey.engine.typing.Keyboard;
import org.fedkey.engine.typing.Store;

/** The keyboard's engine, on a thread of its own. Its files are kept out of every backup. */
final class Engine {
  /** The engine's parts, once they are loaded. */
  static final class Parts {
    final Store store;
    final Releases releases;
    final Keyboard keyboard;

    private Parts(File folder) throws IOException {
      store = new Store(new File(folder, "store"), System::currentTimeMillis);
      releases =
          new Releases(new File(folder, "releases"), org.fedkey.engine.model.Bundle.installed());
      keyboard = new Keyboard(store, releases.bundle());
    }
  }

  interface Question<T> {
    T answer(Parts parts) throws IOException;
  }

  interface Change {
    void make(Parts parts) throws IOException;
  }

  /** What went wrong last, or null. Typing itself goes on without the engine. */
  volatile String problem;

  private final App app;
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Future<Parts> loaded;

  Engine(App app) {
    this.app = app;
    loaded = thread.submit(() -> new Parts(app.getNoBackupFilesDir()));
  }

  /** The answer arrives on the main thread, unless it is null. */
  <T> void ask(Question<T> question, Consumer<T> then) {
    thread.execute(
        () -> {
          try {
            T answer = question.answer(parts());
            if (answer != null) {
              app.main.post(() -> then.accept(answer));
            }
          } catch (IOException | RuntimeException e) {
            String earlier = problem;
            problem = App.reason(e);
            if (!problem.equals(earlier)) {
              app.changed();
            }
          }
        });
  }

  void change(Change change) {
    ask(
        parts -> {
          change.make(parts);
          problem = null;
          return true;
        },
        done -> app.changed());
  }

  /** Waits for them, so never call it on the main thread. Use the keyboard through the above. */
  Parts parts() throws IOException {
    try {
      return loaded.get();
    } catch (ExecutionException e) {
      throw new IOException("the engine did not load: " + App.reason(e.getCause()), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }
}
