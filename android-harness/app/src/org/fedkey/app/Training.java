package org.fedkey.app;

import android.os.SystemClock;
import java.io.IOException;
import org.fedkey.engine.device.Membership;
import org.fedkey.engine.device.Phone;
import org.fedkey.engine.device.Progress;
import org.fedkey.engine.device.Refused;
import org.fedkey.engine.device.Timetable;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.io.Stop;
import org.fedkey.engine.protocol.Plan;
import org.fedkey.engine.protocol.Step;

/**
 * Holds the phone's membership and runs its visits. In a visit the phone fetches the latest release
 * and takes part in rounds. Call this class on the main thread.
 */
final class Training {
  /** Null until the person has agreed and logged in. Without it, nothing uses the network. */
  Membership membership;

  /** A visit's thread writes this, so read it only between visits. */
  Timetable timetable = new Timetable();

  // The state of the present or the last visit. Only the visit's own thread writes these.
  volatile String news = "";
  volatile Plan plan;
  volatile Step step;
  volatile boolean loggedOut;

  private final App app;
  private Stop visit; // ends the visit that is running, and is null between visits

  Training(App app) {
    this.app = app;
    try {
      membership = Membership.load(app.getNoBackupFilesDir());
    } catch (IOException | Malformed e) {
      news = app.getString(R.string.failed, App.reason(e));
    }
    if (membership != null) {
      timetable = TrainingJob.keptTimetable(app);
      if (!TrainingJob.isScheduled(app)) { // force-stopping the app cancels the job
        schedule();
      }
    }
  }

  /** Returns the seconds since the phone started. Setting its date or time does not change them. */
  static double now() {
    return SystemClock.elapsedRealtime() / 1000.0;
  }

  /** Has Android bring the app back for the next meeting. A visit does so itself, when it ends. */
  void schedule() {
    if (membership != null && !isRunning()) {
      TrainingJob.schedule(app, timetable);
    }
  }

  boolean isRunning() {
    return visit != null;
  }

  void join(Membership joined) throws IOException {
    joined.save(app.getNoBackupFilesDir());
    membership = joined;
    loggedOut = false;
    news = "";
    timetable = new Timetable();
    schedule();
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

  /** Starts a visit that ends after one round, whether or not there is a meeting. */
  boolean start(Runnable whenOver) {
    return start(1, whenOver);
  }

  /** Starts a visit. Returns false if the phone is not a member, or a visit is already running. */
  boolean start(int mostRounds, Runnable whenOver) {
    if (membership == null || isRunning()) {
      return false;
    }
    Membership member = membership;
    Timetable times = timetable;
    Runnable over =
        () -> {
          visit = null;
          schedule();
          whenOver.run();
          app.changed();
        };
    Stop stop = visit = new Stop();
    tell(app.getString(R.string.checking_in));
    new Thread(() -> visit(member, times, mostRounds, stop, over), "fedkey training").start();
    return true;
  }

  void stop() {
    if (isRunning()) {
      visit.ask();
    }
  }

  private void visit(Membership member, Timetable times, int rounds, Stop stop, Runnable over) {
    try {
      Engine.Parts parts = app.engine.parts();
      Phone phone = new Phone(member, parts.store, parts.releases, new Report());
      stop.govern(() -> phone.visit(times, Training::now, rounds));
    } catch (IOException | RuntimeException | VirtualMachineError | LinkageError e) {
      loggedOut = e instanceof Refused && ((Refused) e).kind == Refused.Kind.LOGGED_OUT;
      if (stop.isAsked()) {
        tell(app.getString(R.string.stopped));
      } else if (e instanceof Refused && ((Refused) e).kind == Refused.Kind.OUTDATED) {
        tell(app.getString(R.string.outdated, App.reason(e)));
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
    public void report(String latest) {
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
