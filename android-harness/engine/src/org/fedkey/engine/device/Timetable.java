package org.fedkey.engine.device;

import static org.fedkey.engine.Constants.Messages.ROUND_SECONDS;
import static org.fedkey.engine.Constants.Timetable.UNKNOWN_SECONDS;
import static org.fedkey.engine.Constants.Timetable.VISIT_SECONDS;

import org.fedkey.engine.io.Json;

/**
 * When a device visits the aggregator, and how long it stays. At first it knows of no meeting, and
 * visits at once.
 *
 * <p>All times are seconds on the device's steady clock, so a wrong date or time zone does no harm.
 * This is the logic of the Python engine's {@code timetable.py}.
 */
public final class Timetable {
  private static final double DAY_SECONDS = 24 * 3600;

  private double start; // of the first meeting that the device has not yet visited
  private double every = UNKNOWN_SECONDS;
  private double open = UNKNOWN_SECONDS; // how long after a start it is still worth arriving
  private double written; // when `start` was set

  /** How long the device's last training took. */
  double work;

  public Timetable() {}

  /** Restores the timetable that {@link #toNumbers} gave. */
  public Timetable(double[] numbers) {
    start = numbers[0];
    every = numbers[1];
    open = numbers[2];
    written = numbers[3];
    work = numbers[4];
  }

  public double[] toNumbers() {
    return new double[] {start, every, open, written, work};
  }

  /** Returns the seconds until the next visit, or 0 if it is time for one. */
  public double waitAt(double now) {
    if (now < written) { // The clock has started again, so the phone has been rebooted.
      return 0;
    }
    if (now < start) {
      return start - now;
    }
    double late = (now - start) % every;
    return late <= open ? 0 : every - late;
  }

  /** Takes the meetings that the aggregator has just named. */
  void hear(Json meetings, double now) {
    double period = Math.max(1, seconds(meetings.get("every")));
    double lateness = seconds(meetings.get("open"));
    postpone(Math.max(1, seconds(meetings.get("next"))), now);
    every = period;
    open = lateness;
  }

  /**
   * Returns the seconds that are left of a visit, or 0 if they are too few for a round. A slow
   * device stops sooner, because being cut off while it trains would harm the others.
   */
  double stay(double began, double now) {
    double left = began + VISIT_SECONDS - now;
    return left >= ROUND_SECONDS + Math.min(work, VISIT_SECONDS / 2) ? left : 0;
  }

  /** Skips the meeting of a visit in which the aggregator named no other, as it was down. */
  void endVisit(double began, double now) {
    if (now < written || written == 0) {
      postpone(every, now);
    } else if (start <= began) {
      start += (Math.floor((now - start) / every) + 1) * every;
      written = now;
    }
  }

  /** Makes no visit for this long. */
  void postpone(double seconds, double now) {
    start = now + seconds;
    written = now;
  }

  private static double seconds(Json field) {
    return field.require(field.number() >= 0 && field.number() <= DAY_SECONDS).number();
  }
}
