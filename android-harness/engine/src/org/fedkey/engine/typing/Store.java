package org.fedkey.engine.typing;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.io.Shared;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Redaction;
import org.fedkey.engine.text.Text;
import org.fedkey.engine.text.Typed;
import org.fedkey.engine.text.Unit;

/**
 * What one person has typed. It stays on the device, and holds no secret. Any thread may use it.
 */
public final class Store {
  private static final int MAX_MESSAGE = Shared.whole("store.MAX_MESSAGE");
  private static final int HOLD_BACK_EVERY = Shared.whole("store.HOLD_BACK_EVERY");
  private static final Pattern CLITIC = Shared.pattern("patterns.clitic");

  /** What a device brings to a round. */
  public static final class RoundText {
    public final List<String> training = new ArrayList<>();

    /** Never trained on, so that the gate's scores are fair. */
    public final List<Typed> heldBack = new ArrayList<>();

    /** Suggestion strips, since the last report. */
    public int shown;

    public int picked;
  }

  private final Journal journal;
  private final File stateFile;
  private final Set<String> forgotten = new TreeSet<>(); // only their salted hashes are kept
  private byte[] salt = new byte[16];
  private boolean offensive;
  private int shown;
  private int picked;

  /** The clock gives milliseconds. */
  public Store(File folder, LongSupplier clock) throws IOException {
    journal = new Journal(new File(folder, "messages.jsonl"), clock);
    stateFile = new File(folder, "state.json");
    if (!stateFile.exists()) {
      new SecureRandom().nextBytes(salt);
      return;
    }
    Json state = Json.parse(Files.readAllBytes(stateFile.toPath()), stateFile.getName());
    salt = Bytes.unhex(state.get("salt").hex(salt.length));
    forgotten.addAll(state.get("forgotten").texts());
    offensive = state.get("offensive").flag();
    shown = state.get("shown").whole();
    picked = state.get("picked").whole();
  }

  /** Keeps messages, oldest first, without their secrets and forgotten words. */
  public synchronized void add(List<Typed> messages) throws IOException {
    Predicate<String> isForgotten = forgotten();
    List<Typed> kept = new ArrayList<>();
    messages.forEach(message -> kept.add(without(scrubbed(message), isForgotten)));
    kept.removeIf(message -> message.text.trim().isEmpty());
    journal.add(kept);
  }

  public synchronized List<String> texts() {
    List<String> texts = new ArrayList<>();
    journal.entries.forEach(entry -> texts.add(entry.message.text));
    return texts;
  }

  public synchronized RoundText forRound() throws IOException {
    journal.add(Collections.emptyList());
    RoundText text = new RoundText();
    for (Journal.Entry entry : journal.entries) {
      if (entry.number % HOLD_BACK_EVERY == 0) {
        text.heldBack.add(entry.message);
      } else {
        text.training.add(entry.message.text);
      }
    }
    text.shown = shown;
    text.picked = picked;
    return text;
  }

  /** Adds to the counts of suggestions. Subtract what a round has reported. */
  public synchronized void count(int moreShown, int morePicked) throws IOException {
    shown = Math.max(0, shown + moreShown);
    picked = Math.max(0, picked + morePicked);
    save();
  }

  public synchronized boolean allowsOffensive() {
    return offensive;
  }

  synchronized void allowOffensive(boolean allowed) throws IOException {
    offensive = allowed;
    save();
  }

  /** A test for the forgotten words, in lower case. It is for one thread. */
  synchronized Predicate<String> forgotten() {
    Set<String> hashes = new HashSet<>(forgotten);
    Mac mac = mac();
    Predicate<String> isListed = word -> hashes.contains(Bytes.hex(mac.doFinal(Bytes.of(word))));
    return word ->
        !hashes.isEmpty()
            && (isListed.test(word)
                || word.contains("'") && isListed.test(CLITIC.matcher(word).replaceAll("")));
  }

  synchronized void forget(String word) throws IOException {
    List<Unit> units = Text.split(word);
    Malformed.unless(
        units.size() == 1 && units.get(0).kind == Unit.Kind.WORD,
        "only single words can be forgotten");
    forgotten.add(Bytes.hex(mac().doFinal(Bytes.of(units.get(0).text))));
    Predicate<String> isForgotten = forgotten();
    journal.entries.forEach(entry -> entry.message = without(entry.message, isForgotten));
    journal.rewrite();
    save();
  }

  /** Everything but the person's switch. */
  synchronized void wipe() throws IOException {
    journal.entries.clear();
    journal.rewrite();
    forgotten.clear();
    count(-shown, -picked);
  }

  private void save() throws IOException {
    Json state =
        Json.object(
            "salt", Bytes.hex(salt),
            "forgotten", forgotten,
            "offensive", offensive,
            "shown", shown,
            "picked", picked);
    Bytes.writeAtomically(stateFile, state.encode());
  }

  private Mac mac() {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(salt, "HmacSHA256"));
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Cut to size between words, and with no secret. */
  private static Typed scrubbed(Typed message) {
    String text = Letters.whole(Letters.first(message.text, MAX_MESSAGE + 1).replace('\0', ' '));
    if (Letters.count(text) > MAX_MESSAGE) {
      text = Letters.first(text.replaceFirst("(?<=\\S)\\s+\\S+\\s*$", ""), MAX_MESSAGE);
    }
    List<int[]> assisted = new ArrayList<>();
    for (int[] span : message.assisted) {
      if (span[1] <= text.length()) {
        assisted.add(new int[] {plainLength(text, span[0]), plainLength(text, span[1])});
      }
    }
    return Redaction.withoutSecrets(new Typed(Text.normalize(text), assisted));
  }

  private static int plainLength(String text, int end) {
    return Text.normalize(text.substring(0, end)).length();
  }

  private static Typed without(Typed message, Predicate<String> isForgotten) {
    List<int[]> spans = new ArrayList<>();
    for (Unit unit : Text.split(message.text)) {
      if (unit.kind == Unit.Kind.WORD && isForgotten.test(unit.text)) {
        spans.add(new int[] {unit.start, unit.end});
      }
    }
    return Redaction.hide(message, spans);
  }
}
