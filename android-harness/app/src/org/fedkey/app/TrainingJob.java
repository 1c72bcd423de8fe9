package org.fedkey.app;

import android.app.job.JobInfo;
import android.app.job.JobParameters;
import android.app.job.JobScheduler;
import android.app.job.JobService;
import android.content.ComponentName;
import android.content.Context;
import java.util.concurrent.TimeUnit;

/** Tries to take part in a round when the phone is idle, charging and on an unmetered network. */
public final class TrainingJob extends JobService {
  private static final int ID = 1;
  private static final long PERIOD = TimeUnit.MINUTES.toMillis(30);

  static void schedule(Context context) {
    JobScheduler scheduler = context.getSystemService(JobScheduler.class);
    if (scheduler.getPendingJob(ID) == null) { // scheduling it again would stop it if it is running
      scheduler.schedule(
          new JobInfo.Builder(ID, new ComponentName(context, TrainingJob.class))
              .setRequiresDeviceIdle(true)
              .setRequiresCharging(true)
              .setRequiredNetworkType(JobInfo.NETWORK_TYPE_UNMETERED)
              .setPeriodic(PERIOD)
              .setPersisted(true)
              .build());
    }
  }

  static void cancel(Context context) {
    context.getSystemService(JobScheduler.class).cancel(ID);
  }

  @Override
  public boolean onStartJob(JobParameters job) {
    return App.of(this).training.start(() -> jobFinished(job, false));
  }

  @Override
  public boolean onStopJob(JobParameters job) {
    App.of(this).training.stop();
    return false; // the next period brings it back
  }
}
