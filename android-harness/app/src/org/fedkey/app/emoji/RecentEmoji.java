package org.fedkey.app.emoji;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;

/** The emoji that were picked last, and the chosen skin tone. Any thread may use this. */
public final class RecentEmoji {
  private static final int KEPT = 32;

  private final File file;
  private final Executor background;
  private final List<String> emoji = new ArrayList<>(); // newest first
  private int tone;

  /** The file is read and written by the executor, which must keep the order of its jobs. */
  public RecentEmoji(File file, Executor background) {
    this.file = file;
    this.background = background;
    background.execute(this::load);
  }

  public synchronized List<String> list() {
    return new ArrayList<>(emoji);
  }

  /** Deletes the file. Call it from a job of the executor. */
  public synchronized void wipe() throws IOException {
    emoji.clear();
    tone = 0;
    Bytes.deleteWithCopy(file);
  }

  synchronized int tone() {
    return tone;
  }

  synchronized void add(String picked, int chosenTone) {
    emoji.remove(picked);
    emoji.add(0, picked);
    emoji.subList(Math.min(KEPT, emoji.size()), emoji.size()).clear();
    tone = chosenTone;
    background.execute(this::save);
  }

  private void load() {
    try {
      Json stored = Json.parse(Files.readAllBytes(file.toPath()), file.getName());
      synchronized (this) {
        emoji.addAll(stored.get("emoji").texts());
        tone = Math.max(0, stored.get("tone").whole());
      }
    } catch (IOException | Malformed missingOrDamaged) {
      // The list starts empty, and fills again with use.
    }
  }

  private void save() {
    try {
      Bytes.writeAtomically(file, Json.object("emoji", list(), "tone", tone()).encode());
    } catch (IOException full) {
      // The list is still in memory, and the next pick tries again.
    }
  }
}
