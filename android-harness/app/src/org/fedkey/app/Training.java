package org.fedkey.app;

import java.io.IOException;
import org.fedkey.engine.device.Membership;
import org.fedkey.engine.device.Phone;
import org.fedkey.engine.device.Progress;
import org.fedkey.engine.device.Refused;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.io.Stop;
import org.fedkey.engine.protocol.Plan;
import org.fedkey.engine.protocol.Step;

/**
 * Holds the phone's membership and runs its turns. A turn is one attempt to fetch the latest
 * release and take part in a round. Call this class on the main thread.
 */
final class Training {
  /** Android gives a job ten minutes. */
  private static final double PATIENCE_SECONDS = 300;

  /** Null until the person has agreed and logged in. Without it, nothing uses the network. */
  Membership membership;

  // The state of the present or the last turn. Only the turn's own thread writes these.
  volatile String news = "";
  volatile Plan plan;
  volatile Step step;
  volatile boolean loggedOut;

  private final App app;
  private Stop turn; // ends the turn that is running, and is null between turns

  Training(App app) {
    this.app = app;
    try {
      membership = Membership.load(app.getNoBackupFilesDir());
    } catch (IOException | Malformed e) {
      news = app.getString(R.string.failed, App.reason(e));
    }
    if (membership != null) {
      TrainingJob.schedule(app); // force-stopping the app cancels the job
    }
  }

  boolean isRunning() {
    return turn != null;
  }

  void join(Membership joined) throws IOException {
    joined.save(app.getNoBackupFilesDir());
    membership = joined;
    loggedOut = false;
    news = "";
    TrainingJob.schedule(app);
    app.changed();
  }

  /** Deletes the membership from this phone. The aggregator is not told. */
  void leave() throws IOException {
    stop();
    TrainingJob.cancel(app);
    Membership.forget(app.getNoBackupFilesDir());
    membership = null;
    news = "";
    app.changed();
  }

  /** Starts a turn. Returns false if the phone is not a member, or a turn is already running. */
  boolean start(Runnable whenOver) {
    if (membership == null || isRunning()) {
      return false;
    }
    Membership member = membership;
    Runnable over =
        () -> {
          turn = null;
          whenOver.run();
          app.changed();
        };
    Stop stop = turn = new Stop();
    tell(app.getString(R.string.checking_in));
    new Thread(() -> takeTurn(member, stop, over), "fedkey training").start();
    return true;
  }

  void stop() {
    if (isRunning()) {
      turn.ask();
    }
  }

  private void takeTurn(Membership member, Stop stop, Runnable over) {
    try {
      Engine.Parts parts = app.engine.parts();
      Phone phone = new Phone(member, parts.store, parts.releases, new Report());
      stop.govern(() -> phone.train(PATIENCE_SECONDS));
    } catch (IOException | RuntimeException | VirtualMachineError | LinkageError e) {
      loggedOut = e instanceof Refused && ((Refused) e).kind == Refused.Kind.LOGGED_OUT;
      if (stop.isAsked()) {
        tell(app.getString(R.string.stopped));
      } else {
        tell(app.getString(loggedOut ? R.string.logged_out : R.string.failed, App.reason(e)));
      }
    } finally {
      app.main.post(over);
    }
  }

  private void tell(String latest) {
    step = null;
    news = latest;
    app.changed();
  }

  private final class Report implements Progress {
    @Override
    public void say(String latest) {
      tell(latest);
    }

    @Override
    public void begins(Plan of, Step next) {
      plan = of;
      step = next;
      app.changed();
    }

    @Override
    public void tookRelease() {
      app.engine.change(parts -> parts.keyboard.use(parts.releases.bundle()));
    }
  }
}
