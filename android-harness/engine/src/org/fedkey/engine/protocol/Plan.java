package org.fedkey.engine.protocol;

import static org.fedkey.engine.Constants.Messages.PROTOCOL;

import java.util.Arrays;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;

/** The instructions for one round of one task. It names each model by the hash of its weights. */
public final class Plan {
  public final String id;
  public final int number;
  public final String task;
  public final LearningRule rule;

  /** The number of weights in an update, or 0 in a round that only scores. */
  public final int size;

  public final int minLessons;
  public final String training;
  public final String release;

  /** The model that may be released next, or null if there is none to score. */
  public final String candidate;

  /** The ballot that devices answer in place of training, or null. */
  public final Ballot ballot;

  final byte[] digest;

  public Plan(Json plan) {
    boolean hasBallot = !plan.get("ballot").isNull();
    String fields = "protocol id number task rule size min_lessons training release candidate";
    plan.with((hasBallot ? fields + " ballot" : fields).split(" "));
    Malformed.unless(
        plan.get("protocol").whole() == PROTOCOL, "the plan is of another version: update the app");
    id = plan.get("id").hex(16);
    number = plan.get("number").whole();
    task = plan.get("task").text("[a-z]{1,32}");
    String named = plan.get("rule").text();
    rule =
        Arrays.stream(LearningRule.values())
            .filter(known -> known.toString().equals(named))
            .findFirst()
            .orElseThrow(
                () -> new Malformed("the plan has a rule that is unknown: upgrade the app"));
    size = plan.get("size").whole();
    minLessons = plan.get("min_lessons").whole();
    training = plan.get("training").hex(32);
    release = plan.get("release").hex(32);
    candidate = plan.get("candidate").isNull() ? null : plan.get("candidate").hex(32);
    ballot = hasBallot ? new Ballot(plan.get("ballot")) : null;
    plan.require(!hasBallot || (rule.largest == 1 && size == ballot.size()));
    digest = plan.digest();
  }
}
