package org.fedkey.engine.store;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.model.Task;

/**
 * The store's file of settings, totals and forgotten words. Those words are kept only as salted
 * hashes. A change reaches the disk with {@link #save}.
 */
final class StateFile {
  private static final int SALT_BYTES = 16;
  private static final int HASH_BYTES = 32;
  private static final Pattern HEX = Pattern.compile("[0-9a-f]+");

  boolean offensive;
  int shown;
  int picked;
  Json following; // the last judgement of a release, or null
  boolean wasDamaged;

  private final File file;
  private final Set<String> forgotten = new TreeSet<>();
  private byte[] salt = new byte[SALT_BYTES];

  StateFile(File folder) throws IOException {
    file = new File(folder, "state.json");
    new SecureRandom().nextBytes(salt);
    if (file.exists()) {
      byte[] data = Files.readAllBytes(file.toPath());
      try {
        load(Json.parse(data, file.getName()));
      } catch (Malformed e) {
        wasDamaged = true;
        salvage(Bytes.text(data));
      }
    }
  }

  boolean exists() {
    return file.exists();
  }

  /** Returns a function that gives a word's salted hash, in hex. Use it from one thread. */
  UnaryOperator<String> hasher() {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(salt, "HmacSHA256"));
      return word -> Bytes.hex(mac.doFinal(Bytes.of(word)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns a test of whether a word is or contains a forgotten word. Use it from one thread. */
  Predicate<String> forgotten() {
    Set<String> hashes = new HashSet<>(forgotten);
    UnaryOperator<String> hash = hasher();
    return word ->
        !hashes.isEmpty() && Forgetting.forms(word).stream().map(hash).anyMatch(hashes::contains);
  }

  void addForgotten(String foldedWord) {
    forgotten.add(hasher().apply(foldedWord));
  }

  /** Lets these words be learnt again. Returns whether any of them had been forgotten. */
  boolean removeForgotten(Collection<String> words) {
    UnaryOperator<String> hash = hasher();
    boolean changed = false;
    for (String word : words) {
      changed |= forgotten.remove(hash.apply(word));
      changed |= forgotten.remove(hash.apply(Forgetting.folded(word)));
    }
    return changed;
  }

  /** Clears everything but the salt and the setting for offensive words. */
  void wipe() throws IOException {
    forgotten.clear();
    following = null;
    wasDamaged = false;
    shown = 0;
    picked = 0;
    if (exists()) {
      save();
    }
  }

  void save() throws IOException {
    Json state =
        Json.object(
            "salt", Bytes.hex(salt),
            "forgotten", forgotten,
            "following", following,
            "offensive", offensive,
            "shown", shown,
            "picked", picked);
    Disk.replaceEvenIfFull(file, state.encode());
  }

  void saveIfThereIsRoom() {
    try {
      save();
    } catch (IOException full) {
      // The next change saves the state, or reports why it cannot.
    }
  }

  private void load(Json state) {
    salt = Bytes.unhex(state.get("salt").hex(SALT_BYTES));
    state.get("forgotten").items().forEach(hash -> forgotten.add(hash.hex(HASH_BYTES)));
    offensive = state.get("offensive").flag();
    shown = state.get("shown").whole();
    picked = state.get("picked").whole();
    following = state.get("following").isNull() ? null : checkedJudgement(state.get("following"));
  }

  /** Finds the salt and the hashes in a damaged file, where their lengths still tell them apart. */
  private void salvage(String text) {
    for (Matcher hex = HEX.matcher(text); hex.find(); ) {
      if (hex.group().length() == 2 * SALT_BYTES) { // the salt is written last
        salt = Bytes.unhex(hex.group());
      } else if (hex.group().length() == 2 * HASH_BYTES) {
        forgotten.add(hex.group());
      }
    }
  }

  /** Returns a stored judgement, or throws Malformed. */
  private static Json checkedJudgement(Json stored) {
    stored.get("basis").text();
    for (Task task : Task.REQUIRED) {
      double follow = stored.get(task.toString()).number();
      stored.require(follow >= 0 && follow <= 1);
    }
    return stored;
  }
}
