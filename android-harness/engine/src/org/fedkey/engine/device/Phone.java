package org.fedkey.engine.device;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Stop;
import org.fedkey.engine.model.Examples;
import org.fedkey.engine.model.Task;
import org.fedkey.engine.protocol.Keys;
import org.fedkey.engine.protocol.Plan;
import org.fedkey.engine.typing.Following;
import org.fedkey.engine.typing.Store;

/** An enrolled device: it installs the latest release, checks in, and joins a round if selected. */
public class Phone {
  private static final double LEAST_PAUSE = 0.2;

  private final Client client;
  private final Store store;
  private final Releases releases;
  private final Progress progress;

  public Phone(Membership membership, Store store, Releases releases, Progress progress) {
    client = membership.client();
    this.store = store;
    this.releases = releases;
    this.progress = progress;
  }

  /**
   * Checks in until the device has finished one round, has no task to offer, or would have to wait
   * for longer than {@code patienceSeconds}. A {@link Stop} ends this early.
   *
   * @return whether it finished a round
   */
  public boolean train(double patienceSeconds) throws IOException {
    long deadline = System.nanoTime() + (long) (1e9 * patienceSeconds);
    while (true) {
      update();
      List<String> tasks = tasks(client.get("status").get("tasks"));
      if (tasks.isEmpty()) {
        return false;
      }
      Json answer = client.post("check-ins", Json.object("protocol", 2, "tasks", tasks));
      double pause = LEAST_PAUSE;
      if (answer.get("selected").isNull()) {
        Json later = answer.get("later");
        double earliest = later.get("earliest").number();
        double drawn = earliest + Math.random() * (later.get("latest").number() - earliest);
        pause = Math.max(pause, drawn);
        progress.say("Not selected yet: " + Client.plain(later.get("reason").text()) + ".");
      } else if (join(new Plan(Keys.verified(answer.get("selected"), "plan", client.server.key)))) {
        return true;
      }
      if (1e9 * pause > deadline - System.nanoTime()) {
        return false;
      }
      Stop.orSleep(pause);
    }
  }

  public void update() throws IOException {
    boolean isNew = releases.update(client);
    if (Following.update(releases.bundle(), store) || isNew) {
      progress.tookRelease();
    }
  }

  Round round(Client through, Plan plan) {
    return new Round(through, store, releases.bundle(), plan);
  }

  private boolean join(Plan plan) throws IOException {
    update(); // the operator may just have changed the vocabulary
    try {
      round(client, plan).join(progress);
    } catch (Refused e) {
      if (e.kind != Refused.Kind.LEFT_OUT) {
        throw e;
      }
      progress.say("Left the round: " + e.getMessage() + ".");
      return false;
    }
    progress.say("Finished " + plan.task + " round " + plan.number + ".");
    return true;
  }

  /** Returns the aggregator's tasks that the device has enough text for. */
  private List<String> tasks(Json status) throws IOException {
    List<String> text = store.forRound().training;
    List<String> tasks = new ArrayList<>();
    List<String> lacking = new ArrayList<>();
    for (Task task : releases.bundle().tasks()) {
      if (!status.get(task.toString()).isNull()) {
        int needed = Round.needed(task, status.get(task.toString()).get("min_lessons").whole());
        int held = Examples.in(task, text, releases.bundle().tokenizer, needed);
        if (held >= needed) {
          tasks.add(task.toString());
        }
        lacking.add(held + " of " + needed + " " + task.exampleName());
      }
    }
    if (tasks.isEmpty()) {
      progress.say("Too little text to train on: " + String.join(", or ", lacking) + ".");
    }
    return tasks;
  }
}
