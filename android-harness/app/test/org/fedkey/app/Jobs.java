package org.fedkey.app;

import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.app.job.JobInfo;
import android.app.job.JobScheduler;
import java.time.Duration;
import org.robolectric.Robolectric;
import org.robolectric.shadows.ShadowSystemClock;

/** Plays the part of Android's JobScheduler. */
final class Jobs {
  private Jobs() {}

  static JobInfo pending(App app) {
    return app.getSystemService(JobScheduler.class).getPendingJob(TrainingJob.ID);
  }

  /** Fires each alarm late by this share of its delay, until a visit is due. Counts the alarms. */
  static int fireAlarms(App app, double lateness) {
    int alarms = 0;
    for (; !pending(app).isRequireCharging(); alarms++) {
      assertTrue(alarms < 20);
      long delay = pending(app).getMaxExecutionDelayMillis();
      ShadowSystemClock.advanceBy(Duration.ofMillis((long) (delay * (1 + lateness))));
      assertFalse(Robolectric.setupService(TrainingJob.class).onStartJob(null));
    }
    return alarms;
  }
}
