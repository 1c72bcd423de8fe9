package org.fedkey.engine.model;

import static org.fedkey.engine.Constants.Bundle.DICTIONARY;
import static org.fedkey.engine.Constants.Bundle.FILES;
import static org.fedkey.engine.Constants.Bundle.FORMAT;
import static org.fedkey.engine.Constants.Bundle.GRAPHS;
import static org.fedkey.engine.Constants.Bundle.TOKENIZER;
import static org.fedkey.engine.Constants.Bundle.WORDS;

import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.io.Resources;
import org.fedkey.engine.text.Tokenizer;

/** A vocabulary, and graphs and weights for both tasks. Any thread may use it. */
public final class Bundle {
  /** Gives a file by its SHA-256. */
  public interface Source {
    byte[] file(String sha256) throws IOException;
  }


  public final float[] emojiPrior;
  public final Tokenizer tokenizer;
  public final Lexicon lexicon;

  private final byte[] manifest;
  private final Map<String, byte[]> files;
  private final Map<Task, Layout> layouts = new EnumMap<>(Task.class);
  private final Map<Task, Network> networks = new EnumMap<>(Task.class);

  /** What was built for {@code earlier} is shared, where the files are the same. */
  private Bundle(byte[] manifest, Map<String, byte[]> files, Bundle earlier) {
    this.manifest = manifest;
    this.files = files;
    Json stated = parse(manifest);
    emojiPrior = stated.get("emoji_prior").floats();
    for (float share : emojiPrior) {
      stated.require(share > 0 && share <= 1);
    }
    int vocabulary = stated.get("vocabulary").whole();
    int width = stated.get("width").whole();
    int units = stated.get("units").whole();
    stated.require(width > 0 && units > 0);
    for (Task task : Task.values()) {
      layouts.put(task, new Layout(task, vocabulary, width, units, emojiPrior.length));
      if (shares(earlier, task.weightsFile())) {
        networks.put(task, earlier.built(task));
      }
    }
    tokenizer =
        shares(earlier, TOKENIZER) ? earlier.tokenizer : new Tokenizer(files.get(TOKENIZER));
    Malformed.unless(
        tokenizer.size == vocabulary && tokenizer.emoji.size() == emojiPrior.length,
        "the tokenizer does not have the size that its manifest states");
    boolean sameWords = shares(earlier, TOKENIZER) && shares(earlier, WORDS);
    lexicon = sameWords ? earlier.lexicon : new Lexicon(files.get(WORDS), tokenizer);
  }

  /** The one that comes with the program. */
  public static Bundle installed() {
    Map<String, byte[]> files = new HashMap<>();
    FILES.forEach(name -> files.put(name, Resources.read("base/" + name)));
    return new Bundle(Resources.read("base/manifest.json"), files, null);
  }

  /** Another release: its weights, steps and vocabulary, but never its graphs. */
  public Bundle release(String sha256, Source source) throws IOException {
    if (sha256.equals(Bytes.hash(manifest))) {
      return this;
    }
    byte[] next = checked(source, sha256);
    Json listed = parse(next).get("files").with(FILES.toArray(new String[0]));
    Map<String, byte[]> found = new HashMap<>(files);
    for (String name : FILES) {
      if (!GRAPHS.contains(name)) {
        found.put(name, file(name, listed.get(name).hex(32), source));
      }
    }
    return new Bundle(next, found, this);
  }

  /** With other weights for one task, as a round's plan names them. */
  public Bundle withWeights(Task task, String sha256, Source source) throws IOException {
    Map<String, byte[]> found = new HashMap<>(files);
    found.put(task.weightsFile(), file(task.weightsFile(), sha256, source));
    return new Bundle(manifest, found, this);
  }

  /** The manifest and all that {@link #release} would ask for, by SHA-256. */
  public Map<String, byte[]> downloads() {
    Map<String, byte[]> found = new HashMap<>();
    found.put(Bytes.hash(manifest), manifest);
    for (String name : FILES) {
      if (!GRAPHS.contains(name)) {
        found.put(Bytes.hash(files.get(name)), files.get(name));
      }
    }
    return found;
  }

  /** Matching hashes say only that it arrived whole. This throws unless it can be used. */
  public void check() {
    for (Task task : Task.values()) {
      weights(task);
      steps(task);
      Scoring.hits(this, task, "see you soon 🙂");
    }
  }

  public Layout layout(Task task) {
    return layouts.get(task);
  }

  public synchronized Network network(Task task) {
    if (networks.get(task) == null) {
      byte[] graph = files.get(task.inferenceGraph());
      networks.put(task, new Network(layout(task), graph, files.get(task.weightsFile())));
    }
    return networks.get(task);
  }

  public Trainer trainer(Task task) {
    return new Trainer(layout(task), files.get(task.trainingGraph()), tokenizer);
  }

  public float[] weights(Task task) {
    return Weights.dequantize(layout(task), files.get(task.weightsFile()));
  }

  public float[] steps(Task task) {
    return Weights.steps(layout(task), files.get(task.stepsFile()));
  }

  public Dictionary dictionary() {
    return new Dictionary(files.get(DICTIONARY));
  }

  private synchronized Network built(Task task) {
    return networks.get(task);
  }

  private boolean shares(Bundle earlier, String name) {
    return earlier != null && earlier.files.get(name) == files.get(name);
  }

  private byte[] file(String name, String sha256, Source source) throws IOException {
    return Bytes.hash(files.get(name)).equals(sha256) ? files.get(name) : checked(source, sha256);
  }

  private static byte[] checked(Source source, String sha256) throws IOException {
    byte[] data = source.file(sha256);
    Malformed.unless(Bytes.hash(data).equals(sha256), "a file's hash is not the signed one");
    return data;
  }

  private static Json parse(byte[] manifest) {
    Json parsed = Json.parse(manifest, "the manifest");
    int format = parsed.get("format").whole();
    Malformed.unless(format == FORMAT, "the release has format " + format + ": upgrade the app");
    return parsed;
  }
}
