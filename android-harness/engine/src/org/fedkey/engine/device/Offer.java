package org.fedkey.engine.device;

import static org.fedkey.engine.Constants.Messages.PROTOCOL;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.model.Examples;
import org.fedkey.engine.model.Task;

/** Which of the aggregator's tasks a device has text for. */
final class Offer {
  private final List<String> tasks = new ArrayList<>(); // those with all the text asked for
  private final Map<String, Integer> less = new HashMap<>();
  private final List<String> lacking = new ArrayList<>();

  /** {@code status} holds the aggregator's status of each task. */
  Offer(Json status, Bundle bundle, List<String> text) {
    for (Task task : bundle.tasks()) {
      String name = task.toString();
      if (status.get(name).isNull()) {
        continue;
      }
      int wanted = Round.needed(task, status.get(name).get("min_lessons").whole());
      int held = Examples.in(task, text, bundle.tokenizer, wanted);
      if (held >= wanted) {
        tasks.add(name);
      } else if (held >= task.minExamples()) {
        less.put(name, coarseAmount(held, wanted, task.minExamples()));
      } else {
        lacking.add(held + " of " + task.minExamples() + " " + task.exampleName());
      }
    }
  }

  /** Halves {@code wanted} until the device has that much, so its exact count stays private. */
  static int coarseAmount(int held, int wanted, int floor) {
    int amount = wanted;
    while (amount > Math.max(held, floor)) {
      amount = Math.max(floor, amount / 2);
    }
    return amount;
  }

  boolean isEmpty() {
    return tasks.isEmpty() && less.isEmpty();
  }

  /** Tells the device's owner how far its text is from the least that it trains on. */
  String shortfall() {
    return String.join(", or ", lacking);
  }

  Json checkIn(double stay) {
    return Json.object("protocol", PROTOCOL, "tasks", tasks, "less", less, "stay", (int) stay);
  }
}
