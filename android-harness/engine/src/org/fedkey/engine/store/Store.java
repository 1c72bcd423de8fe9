package org.fedkey.engine.store;

import static org.fedkey.engine.Constants.Store.INSISTED_BYTES;
import static org.fedkey.engine.Constants.Store.MASK_DAYS;
import static org.fedkey.engine.Constants.Store.MAX_DAYS;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.fedkey.engine.decoder.touch.Offset;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.text.Redaction;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Typed;
import org.fedkey.engine.text.Unit;

/**
 * The store of what one person has typed, without its secrets. It stays on the device. Any thread
 * may use it.
 */
public final class Store {
  /** The text and the totals that a device uses in a round. */
  public static final class RoundText {
    public final List<String> training = new ArrayList<>();

    /** Messages that are never trained on, so that the gate's scores are fair. */
    public final List<Typed> heldBack = new ArrayList<>();

    /** How many suggestion strips were shown since the last report. */
    public int shown;

    public int picked;
  }

  /** The text that a personal model is trained and weighed on. */
  public static final class TrainingText {
    public final List<String> training = new ArrayList<>();
    public final List<Typed> heldBack = new ArrayList<>();
    public long since; // the date of the oldest message
    public int newest; // the number of the newest message
    private int generation;
  }

  /** Gives the time in milliseconds. */
  public final LongSupplier clock;

  private final Journal journal;
  private final PersonalFile personal;
  private final KeysFile keys;
  private final TaughtFile taughtFile;
  private final StateFile state;

  /** The store opens even if it is damaged or the disk is full. */
  public Store(File folder, LongSupplier clock) throws IOException {
    this.clock = clock;
    state = new StateFile(folder);
    taughtFile = new TaughtFile(folder);
    Predicate<String> isForgotten = forgotten();
    journal =
        new Journal(
            folder, clock, old -> Forgetting.without(Redaction.refiltered(old), isForgotten));
    personal = new PersonalFile(folder);
    keys = new KeysFile(folder);
    expireModels();
    if (!state.exists() || state.wasDamaged) {
      state.saveIfThereIsRoom(); // so that a later change can write over the file
    }
  }

  /** Returns a sentence for the person if the store was found damaged, or else null. */
  public synchronized String damage() {
    if (state.wasDamaged) {
      return "The keyboard's settings were damaged. A word that you had it forget may come back.";
    }
    if (taughtFile.wasDamaged) {
      return "The file of your added words and shortcuts was damaged. Some may be missing.";
    }
    if (journal.wasDamaged) {
      return "A damaged message was dropped. The rest is kept.";
    }
    return personal.wasDamaged ? "The personal model was damaged. It will be retrained." : null;
  }

  /**
   * Stores messages, given oldest first, without their secrets and forgotten words. Returns their
   * texts as they were stored.
   */
  public synchronized List<String> add(List<Typed> messages) throws IOException {
    Predicate<String> isForgotten = forgotten();
    List<Typed> kept = new ArrayList<>();
    for (Typed message : messages) {
      kept.add(Forgetting.without(Scrubbing.scrubbed(message), isForgotten));
    }
    kept.removeIf(message -> message.text.trim().isEmpty());
    journal.add(kept);
    expireModels();
    List<String> texts = new ArrayList<>();
    kept.forEach(message -> texts.add(message.text));
    return texts;
  }

  public synchronized List<String> texts() {
    List<String> texts = new ArrayList<>();
    journal.entries.forEach(entry -> texts.add(entry.message.text));
    return texts;
  }

  /** Returns the messages that are never trained on, oldest first. */
  public synchronized List<Typed> heldBack() {
    List<Typed> messages = new ArrayList<>();
    for (Journal.Entry entry : journal.entries) {
      if (entry.isHeldBack()) {
        messages.add(entry.message);
      }
    }
    return messages;
  }

  /** Returns the text that is young enough for a personal model to learn from. */
  public synchronized TrainingText trainingText() throws IOException {
    journal.tidy();
    expireModels();
    TrainingText text = new TrainingText();
    text.generation = personal.generation;
    text.since = journal.today();
    long oldest = journal.daysAgo(MASK_DAYS);
    for (Journal.Entry entry : journal.entries) {
      if (entry.time < oldest) {
        continue;
      }
      if (entry.isHeldBack()) {
        text.heldBack.add(entry.message);
      } else {
        text.training.add(entry.message.text);
      }
      text.since = Math.min(text.since, entry.time);
      text.newest = entry.number;
    }
    return text;
  }

  public synchronized Personal personal() {
    return personal.model;
  }

  /** Stores a model and returns true, unless text has been erased since its source was read. */
  public synchronized boolean keepPersonal(Personal model, TrainingText source) throws IOException {
    if (source.generation != personal.generation) {
      return false;
    }
    personal.save(model);
    return true;
  }

  /** Returns the memory's keys, or no bytes if none are stored. */
  public synchronized byte[] keys() {
    return keys.read();
  }

  public synchronized boolean hasKeys() {
    return keys.exists();
  }

  /** Stores the memory's keys, unless text has been erased since their source was read. */
  public synchronized void keepKeys(byte[] data, TrainingText source) {
    if (source.generation == personal.generation) {
      keys.save(data, source.since);
    }
  }

  public synchronized Json following() {
    return state.following;
  }

  public synchronized void keepFollowing(Json judgement) {
    state.following = judgement;
    state.saveIfThereIsRoom();
  }

  public synchronized RoundText forRound() throws IOException {
    journal.tidy();
    expireModels();
    RoundText text = new RoundText();
    for (Journal.Entry entry : journal.entries) {
      if (journal.seemsTooOld(entry)) {
        continue;
      }
      if (entry.isHeldBack()) {
        text.heldBack.add(entry.message);
      } else {
        text.training.add(entry.message.text);
      }
    }
    text.shown = state.shown;
    text.picked = state.picked;
    return text;
  }

  /** Returns how often rounds have trained on each message. Equal messages count as one. */
  public synchronized Map<String, Integer> taught() {
    Map<String, Integer> times = new HashMap<>();
    for (Journal.Entry entry : journal.entries) {
      if (entry.taught > 0) {
        times.merge(entry.message.text, entry.taught, Integer::sum);
      }
    }
    return times;
  }

  /** Counts the messages that a round has trained on. */
  public synchronized void addTaught(List<String> messages) throws IOException {
    journal.addTaught(messages);
  }

  /** Adds to the totals of suggestions. Negative numbers take off what a round has reported. */
  public synchronized void count(int moreShown, int morePicked) throws IOException {
    state.shown = Math.max(0, state.shown + moreShown);
    state.picked = Math.max(0, state.picked + morePicked);
    state.save();
  }

  public synchronized boolean allowsOffensive() {
    return state.offensive;
  }

  public synchronized void allowOffensive(boolean allowed) throws IOException {
    state.offensive = allowed;
    state.save();
  }

  public synchronized Entries entries() {
    return taughtFile.entries;
  }

  /** Replaces the added words and shortcuts. To add a forgotten word lets it be learnt again. */
  public synchronized void setEntries(Entries entries) throws IOException {
    taughtFile.save(entries);
    if (state.removeForgotten(entries.words.keySet())) {
      state.save();
    }
  }

  public synchronized Offset offset() {
    return taughtFile.offset;
  }

  /** A write is too slow for a keystroke, so the offset reaches the disk with {@link #insist}. */
  public synchronized void setOffset(Offset offset) {
    taughtFile.offset = offset;
  }

  /** Notes the unlisted words that the person insisted on, unless they were part of a secret. */
  public synchronized void insist(List<Typed> messages, Predicate<String> isUnlisted)
      throws IOException {
    List<String> hashes = new ArrayList<>();
    for (Typed message : messages) {
      String kept = message.insisted.isEmpty() ? "" : Scrubbing.scrubbed(message).text;
      for (Unit unit : Text.split(kept)) {
        if (message.insisted.contains(unit.text) && isUnlisted.test(unit.text)) {
          hashes.add(shortHasher().apply(unit.text));
        }
      }
    }
    taughtFile.insist(hashes);
  }

  /**
   * Returns a test of whether the person has undone a word's correction. Use it from one thread.
   */
  public synchronized Predicate<String> insisted() {
    Set<String> hashes = new HashSet<>(taughtFile.insisted);
    UnaryOperator<String> hash = shortHasher();
    return word -> !hashes.isEmpty() && hashes.contains(hash.apply(word));
  }

  /** Returns a test of whether a word is or contains a forgotten word. Use it from one thread. */
  public synchronized Predicate<String> forgotten() {
    return state.forgotten();
  }

  public synchronized void forget(String word) throws IOException {
    List<Unit> units = Text.split(word);
    Malformed.unless(
        units.size() == 1 && units.get(0).kind == Unit.Kind.WORD,
        "only single words can be forgotten");
    personal.delete();
    keys.delete();
    String listed = Forgetting.folded(units.get(0).text);
    state.addForgotten(listed);
    Predicate<String> isListed = found -> Forgetting.forms(found).contains(listed);
    journal.edit(old -> Forgetting.without(old, isListed));
    if (taughtFile.exists()) {
      taughtFile.save(taughtFile.entries.forgetting(isListed));
    }
    state.save();
  }

  /** Deletes everything but the setting for offensive words. */
  public synchronized void wipe() throws IOException {
    personal.delete();
    keys.delete();
    journal.wipe();
    taughtFile.wipe();
    state.wipe();
  }

  private void expireModels() throws IOException {
    personal.expire(journal.daysAgo(MAX_DAYS));
    keys.expire(journal.daysAgo(MAX_DAYS));
  }

  private UnaryOperator<String> shortHasher() {
    UnaryOperator<String> hash = state.hasher();
    return word -> hash.apply(word).substring(0, 2 * INSISTED_BYTES);
  }
}
