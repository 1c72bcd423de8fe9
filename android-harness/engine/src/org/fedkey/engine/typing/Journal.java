package org.fedkey.engine.typing;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.LongSupplier;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.io.Shared;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Typed;

/** The stored messages, oldest first: a file with a line of JSON for each. */
final class Journal {
  private static final int MAX_CHARACTERS = Shared.whole("store.MAX_CHARACTERS");
  private static final long MAX_MILLISECONDS = Shared.whole("store.MAX_DAYS") * 24L * 3600 * 1000;

  static final class Entry {
    final int number;
    final long time;
    Typed message;

    Entry(int number, long time, Typed message) {
      this.number = number;
      this.time = time;
      this.message = message;
    }
  }

  final List<Entry> entries = new ArrayList<>();
  private final File file;
  private final LongSupplier clock;
  private boolean stale; // the file is not just the entries

  Journal(File file, LongSupplier clock) throws IOException {
    this.file = file;
    this.clock = clock;
    stale = !file.exists();
    String lines = stale ? "" : Bytes.text(Files.readAllBytes(file.toPath()));
    stale |= !lines.isEmpty() && !lines.endsWith("\n");
    for (String line : lines.isEmpty() ? new String[0] : lines.split("\n")) {
      try {
        entries.add(decode(Json.parse(Bytes.of(line), "a stored message")));
      } catch (Malformed e) { // a kill while it was written loses that message alone
        stale = true;
      }
    }
    add(Collections.emptyList());
  }

  /** Also deletes what has left the window. */
  void add(List<Typed> messages) throws IOException {
    List<Entry> added = new ArrayList<>();
    int number = entries.isEmpty() ? 0 : entries.get(entries.size() - 1).number;
    for (Typed message : messages) {
      added.add(new Entry(++number, clock.getAsLong(), message));
    }
    entries.addAll(added);
    if (expire() || stale) {
      rewrite();
    } else if (!added.isEmpty()) {
      stale = true;
      Files.write(file.toPath(), encode(added), StandardOpenOption.APPEND);
      stale = false;
    }
  }

  void rewrite() throws IOException {
    stale = true;
    Bytes.writeAtomically(file, encode(entries));
    stale = false;
  }

  private boolean expire() {
    int first = entries.size();
    for (int size = 0; first > 0; first--) {
      size += Letters.count(entries.get(first - 1).message.text);
      if (size > MAX_CHARACTERS) {
        break;
      }
    }
    entries.subList(0, first).clear();
    long oldest = clock.getAsLong() - MAX_MILLISECONDS;
    return entries.removeIf(entry -> entry.time < oldest) || first > 0;
  }

  private static byte[] encode(List<Entry> entries) {
    StringBuilder lines = new StringBuilder();
    for (Entry entry : entries) {
      List<List<Integer>> spans = new ArrayList<>();
      entry.message.assisted.forEach(span -> spans.add(Arrays.asList(span[0], span[1])));
      Json line =
          Json.object(
              "number", entry.number,
              "time", entry.time,
              "text", entry.message.text,
              "assisted", spans);
      lines.append(Bytes.text(line.encode())).append('\n');
    }
    return Bytes.of(lines.toString());
  }

  private static Entry decode(Json line) {
    List<int[]> spans = new ArrayList<>();
    line.get("assisted").items().forEach(span -> spans.add(span.wholes()));
    Typed message = new Typed(line.get("text").text(), spans);
    return new Entry(line.get("number").whole(), (long) line.get("time").number(), message);
  }
}
