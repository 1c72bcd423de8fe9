package org.fedkey.app;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.fedkey.engine.SlowServer;
import org.fedkey.engine.device.Timetable;
import org.fedkey.engine.io.Json;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.shadows.ShadowSystemClock;

/** The job comes to a meeting on time, and uses no network before it. */
@RunWith(RobolectricTestRunner.class)
public class TrainingJobTest {
  private final App app = (App) RuntimeEnvironment.getApplication();
  private SlowServer server;

  @Before
  public void join() throws IOException {
    server = new SlowServer();
    Json member =
        Json.object("server", server.address().toJson(), "name", "a", "token", "t".repeat(43));
    Files.write(app.getNoBackupFilesDir().toPath().resolve("membership.json"), member.encode());
  }

  @After
  public void close() {
    server.close();
  }

  @Test
  public void howeverLateItsAlarmsTheVisitIsDueWithinAMinuteOfTheMeeting() {
    for (double lateness : new double[] {0, 0.3, 0.75}) {
      double meeting = restartWithAMeetingIn(1300, Training.now());
      assertTrue(Jobs.fireAlarms(app, lateness) <= 5);
      assertEquals(meeting + 23, Training.now(), 23.01);
    }
    assertEquals(List.of(), List.copyOf(server.requests));
  }

  @Test
  public void aPhoneThatIsPluggedInBetweenMeetingsWaitsForTheNext() {
    double meeting = restartWithAMeetingIn(10, Training.now());
    Jobs.fireAlarms(app, 0);
    ShadowSystemClock.advanceBy(Duration.ofMinutes(5 * 30 + 15));
    assertFalse(Robolectric.setupService(TrainingJob.class).onStartJob(null));
    Jobs.fireAlarms(app, 0);
    assertEquals(meeting + 6 * 1800, Training.now(), 1);
    assertEquals(List.of(), List.copyOf(server.requests));
  }

  @Test
  public void afterARebootThePhoneAsksForTheMeetingsAgain() {
    restartWithAMeetingIn(90_000, Training.now() + 89_000);
    assertEquals(0, Jobs.fireAlarms(app, 0));
  }

  @Test
  public void anOutdatedAppSaysSoAndStaysAwayForADay() throws Exception {
    app.training = new Training(app);
    assertTrue(Robolectric.setupService(TrainingJob.class).onStartJob(null));
    SlowServer.answer(server.next(), 426);
    Hands.await(() -> !app.training.isRunning());
    assertTrue(app.training.news, app.training.news.endsWith("The keyboard keeps working."));
    double refused = Training.now();
    Jobs.fireAlarms(app, 0);
    assertEquals(refused + 24 * 3600, Training.now(), 600);
  }

  /** Starts the app anew, with only what its job carries. Returns the time of the meeting. */
  private double restartWithAMeetingIn(double seconds, double written) {
    double meeting = Training.now() + seconds;
    TrainingJob.schedule(app, new Timetable(new double[] {meeting, 1800, 420, written, 0}));
    app.training = new Training(app);
    return meeting;
  }
}
