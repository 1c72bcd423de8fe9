package org.fedkey.app;

import android.app.job.JobInfo;
import android.app.job.JobParameters;
import android.app.job.JobScheduler;
import android.app.job.JobService;
import android.content.ComponentName;
import android.content.Context;
import android.os.PersistableBundle;
import org.fedkey.engine.device.Timetable;

/**
 * Brings the phone to each meeting, if it is idle, charging and on an unmetered network.
 *
 * <p>A job that only waits for a delay may start half an hour late, because Android does not wake
 * the phone for it, and holds it back until other jobs are ready. So this one job takes two
 * forms. As an alarm it has a deadline, which wakes the phone, and it does nothing but schedule the
 * next job. As a visit it has the three conditions and no delay, so Android starts it at once if
 * they hold, and stops it when they no longer do. docs/pilot.md names Android's sources.
 */
public final class TrainingJob extends JobService {
  static final int ID = 1;
  private static final String TIMETABLE = "timetable";

  /** Android may put an alarm off by this share of its delay. */
  private static final double SLACK = 0.75;

  /** A longer wait is cut into several alarms, so that the last of them is not late by much. */
  private static final double LAST_ALARM_SECONDS = 60;

  /** Replaces the job with an alarm, or with a visit if it is time for one. */
  static void schedule(Context context, Timetable timetable) {
    PersistableBundle extras = new PersistableBundle();
    extras.putDoubleArray(TIMETABLE, timetable.toNumbers());
    JobInfo.Builder job =
        new JobInfo.Builder(ID, new ComponentName(context, TrainingJob.class))
            .setExtras(extras)
            .setPersisted(true);
    double wait = timetable.waitAt(Training.now());
    if (wait > 0) {
      long delay = (long) Math.ceil(1000 * (wait > LAST_ALARM_SECONDS ? wait / (1 + SLACK) : wait));
      job.setMinimumLatency(delay).setOverrideDeadline(delay);
    } else {
      job.setRequiresDeviceIdle(true)
          .setRequiresCharging(true)
          .setRequiredNetworkType(JobInfo.NETWORK_TYPE_UNMETERED);
    }
    context.getSystemService(JobScheduler.class).schedule(job.build());
  }

  static boolean isScheduled(Context context) {
    return pending(context) != null;
  }

  /** Returns the timetable that the job carries, which outlives the app's process. */
  static Timetable keptTimetable(Context context) {
    JobInfo job = pending(context);
    double[] numbers = job == null ? null : job.getExtras().getDoubleArray(TIMETABLE);
    return numbers == null ? new Timetable() : new Timetable(numbers);
  }

  static void cancel(Context context) {
    context.getSystemService(JobScheduler.class).cancel(ID);
  }

  @Override
  public boolean onStartJob(JobParameters parameters) {
    Training training = App.of(this).training;
    JobInfo job = pending(this);
    boolean isVisit = job != null && job.isRequireCharging() && !training.isRunning();
    // A visit's conditions may have come true between two meetings.
    if (isVisit && training.timetable.waitAt(Training.now()) == 0) {
      return training.start(Integer.MAX_VALUE, () -> jobFinished(parameters, false));
    }
    training.schedule();
    return false;
  }

  @Override
  public boolean onStopJob(JobParameters parameters) {
    App.of(this).training.stop();
    return true; // This keeps the job, in case the process ends before the visit has replaced it.
  }

  private static JobInfo pending(Context context) {
    return context.getSystemService(JobScheduler.class).getPendingJob(ID);
  }
}
