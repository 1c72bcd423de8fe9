package org.fedkey.engine.device;

import static org.fedkey.engine.Constants.Round.PATIENCE_SECONDS;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.io.Stop;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.model.Examples;
import org.fedkey.engine.model.Task;
import org.fedkey.engine.model.training.Withholding;
import org.fedkey.engine.protocol.Counts;
import org.fedkey.engine.protocol.Plan;
import org.fedkey.engine.protocol.SecureDevice;
import org.fedkey.engine.protocol.Step;
import org.fedkey.engine.store.Store;

/**
 * A device's part in one round: download, train, score, and the four steps of the secure sum.
 *
 * <p>The device downloads the plan's models first, and then joins the secure sum. It trains and
 * scores only when the upload is due, because by then it knows its seat, the size of its group and
 * the key that it rounds with.
 */
class Round {
  /** The task whose rounds also carry the counts of suggestions shown and picked. */
  private static final Task USAGE_TASK = Task.WORD;

  private final Client client;
  private final Store store;
  private final Bundle bundle;
  private final Plan plan;
  private final Task task;
  private final Random random = new Random(); // orders text and samples tokens; it hides nothing

  /** The seconds that it took to score and to train, once the round has come that far. */
  double workSeconds;

  Round(Client client, Store store, Bundle bundle, Plan plan) {
    this.client = client;
    this.store = store;
    this.bundle = bundle;
    this.plan = plan;
    task = bundle.task(plan.task);
    Malformed.unless(
        plan.ballot != null
            || (task != null && (plan.size == 0 || plan.size == shared(bundle).cardinality())),
        "the plan does not fit the release: is the aggregator's fedkey older?");
  }

  /**
   * Returns the fewest examples to join with. Devices with no examples would pad out a group and
   * hide nobody, so no plan lowers the task's own floor.
   */
  static int needed(Task task, int asked) {
    return Math.max(asked, task.minExamples());
  }

  void join(Progress progress) throws IOException {
    enoughText();
    progress.begins(plan, Step.ADVERTISE);
    // Download first: a device that drops out before it sends its keys costs the others nothing.
    Bundle training = plan.size == 0 ? null : bundle.withWeights(task, plan.training, client);
    Bundle candidate =
        plan.candidate == null ? null : bundle.withWeights(task, plan.candidate, client);
    Bundle release = candidate == null ? null : bundle.withWeights(task, plan.release, client);
    SecureDevice secure = new SecureDevice(plan);
    Json inbox = exchangeKeys(secure, progress);
    Store.RoundText text = enoughText(); // The person may have wiped the text since the start.
    long began = System.nanoTime();
    Counts counts = new Counts();
    if (candidate != null) {
      Collections.shuffle(text.heldBack, random);
      Comparison.count(task, candidate, release, text.heldBack, counts);
    }
    if (task == USAGE_TASK) {
      counts.addSuggestions(text.shown, text.picked);
    }
    int[] update = training == null ? new int[0] : train(training, text.training, secure, counts);
    workSeconds = (System.nanoTime() - began) / 1e9;
    client.put(path(Step.SUBMIT.answerPath), secure.submit(inbox, update, counts));

    progress.begins(plan, Step.UNMASK);
    Json revealed = secure.unmask(awaitPrompt(Step.UNMASK));
    if (task == USAGE_TASK) {
      store.count(-text.shown, -text.picked);
    }
    reveal(revealed);
  }

  /** Takes part in a round whose plan has a ballot. {@code answers} records those answered. */
  void vote(Progress progress, File answers) throws IOException {
    progress.begins(plan, Step.ADVERTISE);
    SecureDevice secure = new SecureDevice(plan);
    Json inbox = exchangeKeys(secure, progress);
    Store.RoundText text = store.forRound();
    List<String> messages = new ArrayList<>();
    Counts counts = new Counts();
    long now = System.currentTimeMillis() / 1000;
    if (!text.training.isEmpty() && Voting.claim(answers, plan.ballot.id, now)) {
      messages.addAll(text.training);
      text.heldBack.forEach(typed -> messages.add(typed.text));
      counts.add("lessons", 1);
    }
    int[] bits = plan.ballot.fillIn(Voting.unlistedWords(messages, bundle));
    client.put(path(Step.SUBMIT.answerPath), secure.submit(inbox, bits, counts));

    progress.begins(plan, Step.UNMASK);
    reveal(secure.unmask(awaitPrompt(Step.UNMASK)));
  }

  /** Runs the first two steps, and returns the neighbours' shares once the upload is due. */
  private Json exchangeKeys(SecureDevice secure, Progress progress) throws IOException {
    client.put(path(Step.ADVERTISE.answerPath), secure.keys);

    progress.begins(plan, Step.SHARE);
    client.put(path(Step.SHARE.answerPath), secure.share(awaitPrompt(Step.SHARE)));

    progress.begins(plan, Step.SUBMIT);
    return awaitPrompt(Step.SUBMIT);
  }

  private void reveal(Json revealed) throws IOException {
    try {
      client.put(path(Step.UNMASK.answerPath), revealed);
    } catch (Refused e) {
      if (e.kind != Refused.Kind.LEFT_OUT) { // LEFT_OUT means that the others' shares were enough.
        throw e;
      }
    }
  }

  int[] train(Bundle model, List<String> text, SecureDevice secure, Counts counts)
      throws IOException {
    boolean isLimited = task == Task.WORD; // its model could write out a phrase that it was taught
    Map<String, Integer> taught = isLimited ? store.taught() : Collections.emptyMap();
    Examples examples = Examples.choose(task, text, model, random, taught);
    counts.add("lessons", examples.count);
    float[] frozen = model.weights(task);
    float[] delta = model.trainer(task).train(frozen, examples, plan.rule, random);
    Withholding.applyUpdateWeight(delta, task, examples);
    Withholding.addCoverNoise(delta, model.steps(task), task, examples);
    if (isLimited) {
      store.addTaught(examples.messages);
    }
    BitSet shared = shared(model);
    return plan.rule.encode(
        Withholding.only(shared, delta),
        Withholding.only(shared, frozen),
        Withholding.only(shared, model.steps(task)),
        examples.count,
        secure.thresholds());
  }

  private BitSet shared(Bundle model) {
    return Withholding.shared(model.layout(task), model.tokenizer);
  }

  private Store.RoundText enoughText() throws IOException {
    Store.RoundText text = store.forRound();
    int needed = needed(task, plan.minLessons);
    Malformed.unless(
        Examples.in(task, text.training, bundle.tokenizer, needed) >= needed,
        "the plan is for a task that this device has too little text for");
    return text;
  }

  private Json awaitPrompt(Step step) throws Refused {
    for (int waited = 0; waited < PATIENCE_SECONDS; ) {
      try {
        return client.get(path(step.promptPath));
      } catch (Refused e) {
        if (e.kind != Refused.Kind.TOO_EARLY) {
          throw e;
        }
        waited += Math.max(1, e.retryAfter);
        Stop.orSleep(Math.max(1, e.retryAfter));
      }
    }
    throw new Refused(Refused.Kind.LEFT_OUT, "the next step never opened", 0);
  }

  private String path(String message) {
    return "rounds/" + plan.id + "/" + message;
  }
}
