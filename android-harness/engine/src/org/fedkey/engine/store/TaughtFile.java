package org.fedkey.engine.store;

import static org.fedkey.engine.Constants.Store.MAX_INSISTED;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.fedkey.engine.decoder.touch.Offset;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;

/**
 * The store's file of what a person has taught the keyboard: added words, shortcuts, the words that
 * they insisted on, and the offset of their touches. The file may be missing.
 */
final class TaughtFile {
  Entries entries = Entries.NONE;
  Offset offset = Offset.NONE;

  /** The starts of salted hashes, oldest first. */
  List<String> insisted = new ArrayList<>();

  boolean wasDamaged;

  private final File file;
  private Offset savedOffset = Offset.NONE;

  TaughtFile(File folder) throws IOException {
    file = new File(folder, "taught.json");
    if (!file.exists()) {
      return;
    }
    try {
      Json stored = Json.parse(Files.readAllBytes(file.toPath()), file.getName());
      entries = new Entries(texts(stored.get("words")), texts(stored.get("shortcuts")));
      insisted = stored.get("insisted").texts();
      Json aim = stored.get("offset");
      offset = new Offset(aim.get("x").number(), aim.get("y").number(), aim.get("touches").whole());
      savedOffset = offset;
    } catch (Malformed e) {
      wasDamaged = true;
    }
  }

  boolean exists() {
    return file.exists();
  }

  /** Adds hashes, and saves them and the offset if either is new. */
  void insist(Collection<String> hashes) throws IOException {
    Set<String> all = new LinkedHashSet<>(insisted);
    if (all.addAll(hashes) || offset != savedOffset) {
      insisted = new ArrayList<>(all).subList(Math.max(0, all.size() - MAX_INSISTED), all.size());
      save(entries);
    }
  }

  /** Writes the file with these entries, which take the place of the old only if that works. */
  void save(Entries changed) throws IOException {
    Json stored =
        Json.object(
            "words",
            changed.words,
            "shortcuts",
            changed.shortcuts,
            "insisted",
            insisted,
            "offset",
            Json.object("x", offset.x, "y", offset.y, "touches", offset.touches));
    Disk.replaceEvenIfFull(file, stored.encode());
    entries = changed;
    savedOffset = offset;
  }

  /** Deletes everything, which needs no free space. */
  void wipe() throws IOException {
    entries = Entries.NONE;
    savedOffset = offset = Offset.NONE;
    insisted = new ArrayList<>();
    wasDamaged = false;
    Bytes.deleteWithCopy(file);
  }

  private static Map<String, String> texts(Json named) {
    Map<String, String> texts = new TreeMap<>();
    named.fields().forEach((name, text) -> texts.put(name, text.text()));
    return texts;
  }
}
