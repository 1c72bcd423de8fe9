package org.fedkey.app;

import android.content.Context;
import android.icu.text.ListFormatter;
import android.net.ConnectivityManager;
import android.os.BatteryManager;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.fedkey.engine.device.Membership;
import org.fedkey.engine.protocol.Step;

/** Describes the release in use, and a round's progress or why the phone is not training. */
final class TrainingState {
  private final Context context;
  private final Training training;
  private final List<String> lines = new ArrayList<>();

  TrainingState(Context context, Training training) {
    this.context = context;
    this.training = training;
  }

  String describe(int release) {
    Membership member = training.membership;
    Step step = training.step;
    add(release == 0 ? R.string.bundled_model : R.string.release, release);
    if (member == null) {
      add(R.string.alone);
      return String.join("\n", lines);
    }
    add(R.string.member, member.server.origin, member.name);
    if (step != null) {
      addSteps(step);
    } else if (!training.news.isEmpty()) {
      lines.add(training.news);
    }
    if (!training.isRunning() && !training.loggedOut) {
      addConditions();
      int minutes = (int) Math.ceil(training.timetable.waitAt(Training.now()) / 60);
      if (minutes > 0) {
        add(R.string.next_meeting, minutes);
      }
    }
    return String.join("\n", lines);
  }

  private void addSteps(Step now) {
    add(R.string.round, training.plan.task, training.plan.number);
    String[] steps = context.getResources().getStringArray(R.array.steps);
    for (int n = 0; n < steps.length; n++) {
      lines.add((n < now.ordinal() ? "✓ " : n == now.ordinal() ? "● " : "○ ") + steps[n]);
    }
  }

  /**
   * Lists what training is waiting for. The phone is never idle while this screen is being read.
   */
  private void addConditions() {
    List<String> unmet = new ArrayList<>(Collections.singleton(context.getString(R.string.idle)));
    if (!context.getSystemService(BatteryManager.class).isCharging()) {
      unmet.add(context.getString(R.string.charging));
    }
    if (context.getSystemService(ConnectivityManager.class).isActiveNetworkMetered()) {
      unmet.add(context.getString(R.string.unmetered));
    }
    add(R.string.waiting, ListFormatter.getInstance(Locale.UK).format(unmet));
  }

  private void add(int text, Object... values) {
    lines.add(context.getString(text, values));
  }
}
