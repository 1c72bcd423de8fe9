package org.fedkey.engine.device;

import static org.fedkey.engine.Constants.Timetable.OUTDATED_SECONDS;

import java.io.IOException;
import java.util.function.DoubleSupplier;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Stop;
import org.fedkey.engine.personal.Following;
import org.fedkey.engine.protocol.Keys;
import org.fedkey.engine.protocol.Plan;
import org.fedkey.engine.store.Store;

/** An enrolled device: it installs the latest release, checks in, and joins rounds if selected. */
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
   * Joins rounds until it is time to leave, or the device has finished {@code mostRounds}. A {@link
   * Stop} ends this early. However it ends, the timetable then says when to come back.
   *
   * @param clock gives the seconds of a steady clock
   * @return the number of rounds that the device finished
   */
  public int visit(Timetable timetable, DoubleSupplier clock, int mostRounds) throws IOException {
    double began = clock.getAsDouble();
    int finished = 0;
    try {
      while (finished < mostRounds && timetable.stay(began, clock.getAsDouble()) > 0) {
        update();
        Json status = client.get("status").get("tasks");
        Offer offer = new Offer(status, releases.bundle(), store.forRound().training);
        // A device with too little text checks in too, to be counted and to hear of the meetings.
        Json answer =
            client.post("check-ins", offer.checkIn(timetable.stay(began, clock.getAsDouble())));
        if (!answer.get("meetings").isNull()) {
          timetable.hear(answer.get("meetings"), clock.getAsDouble());
        }
        if (offer.isEmpty()) {
          progress.report("Too little text to train on: " + offer.shortfall() + ".");
          break;
        }
        if (!answer.get("selected").isNull()) {
          Plan plan = new Plan(Keys.verified(answer.get("selected"), "plan", client.server.key));
          finished += join(plan, timetable) ? 1 : 0;
        } else if (!waitAsTold(answer.get("later"), timetable.stay(began, clock.getAsDouble()))) {
          break;
        }
      }
      return finished;
    } catch (Refused e) {
      if (e.kind == Refused.Kind.OUTDATED) {
        timetable.postpone(OUTDATED_SECONDS, clock.getAsDouble());
      }
      throw e;
    } finally {
      timetable.endVisit(began, clock.getAsDouble());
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

  /** Waits until the next check-in is due. Returns false if the visit is to end instead. */
  private boolean waitAsTold(Json later, double stay) {
    double earliest = later.get("earliest").number();
    double drawn = earliest + Math.random() * (later.get("latest").number() - earliest);
    boolean stays = !later.get("leave").flag() && drawn < stay;
    String reason = Client.plain(later.get("reason").text());
    progress.report((stays ? "Not selected yet: " : "No round now: ") + reason + ".");
    if (stays) {
      Stop.orSleep(Math.max(LEAST_PAUSE, drawn));
    }
    return stays;
  }

  /** Takes part in a round, and returns whether the device finished it. */
  private boolean join(Plan plan, Timetable timetable) throws IOException {
    update(); // the operator may just have changed the vocabulary
    Round round = round(client, plan);
    try {
      if (plan.ballot == null) {
        round.join(progress);
      } else {
        round.vote(progress, releases.answers());
      }
    } catch (Refused e) {
      if (e.kind != Refused.Kind.LEFT_OUT) {
        throw e;
      }
      progress.report("Left the round: " + e.getMessage() + ".");
      Stop.orSleep(LEAST_PAUSE);
      return false;
    } finally {
      if (round.workSeconds > 0) {
        timetable.work = round.workSeconds;
      }
    }
    progress.report(
        plan.ballot == null
            ? "Finished " + plan.task + " round " + plan.number + "."
            : "Finished a ballot for new words.");
    return true;
  }
}
