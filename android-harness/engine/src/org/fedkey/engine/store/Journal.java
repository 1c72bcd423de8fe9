package org.fedkey.engine.store;

import static org.fedkey.engine.Constants.Store.MAX_CHARACTERS;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.fedkey.engine.Constants;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.text.Letters;
import org.fedkey.engine.text.Typed;

/** The stored messages, oldest first: a file with a line of JSON for each. */
final class Journal {
  private static final long MAX_MILLISECONDS = Constants.Store.MAX_DAYS * Calendar.DAY;

  /**
   * Matches the end of a line. The second alternative finds the start of a message after a damaged
   * line break, and cannot occur inside stored text.
   */
  private static final String LINE_BREAK = "\n|(?<=[^\n])(?=\\{\"assisted\":)";

  static final class Entry {
    final int number;
    long time;
    Typed message;
    int taught; // how often rounds have trained on it

    Entry(int number, long time, Typed message) {
      this.number = number;
      this.time = time;
      this.message = message;
    }

    /** Returns whether the message is kept out of training, so that models can be scored on it. */
    boolean isHeldBack() {
      return number % Constants.Store.HOLD_BACK_EVERY == 0;
    }
  }

  final List<Entry> entries = new ArrayList<>();

  /** Whether a line could not be read. Only that line's message is lost. */
  boolean wasDamaged;

  private final File file;
  private final File calendarFile;
  private final LongSupplier clock;
  private Calendar calendar;
  private byte[] savedCalendar;
  private boolean stale; // whether the file differs from the entries

  /**
   * Opens the journal. If it has format 1, and so no calendar, each message is passed through
   * {@code upgrade}.
   */
  Journal(File folder, LongSupplier clock, UnaryOperator<Typed> upgrade) throws IOException {
    file = new File(folder, "messages.jsonl");
    calendarFile = new File(folder, "calendar");
    this.clock = clock;
    String lines = Bytes.text(Disk.readOrEmpty(file));
    stale = !file.exists() || !lines.isEmpty() && !lines.endsWith("\n");
    for (String line : lines.isEmpty() ? new String[0] : lines.split(LINE_BREAK)) {
      try {
        entries.add(decode(Json.parse(Bytes.of(line), "a stored message")));
      } catch (Malformed e) {
        stale = true;
        wasDamaged = true;
      }
    }
    if (!calendarFile.exists()) {
      entries.forEach(entry -> entry.message = upgrade.apply(entry.message));
      stale = true;
    }
    savedCalendar = Disk.readOrEmpty(calendarFile);
    calendar = Calendar.decode(savedCalendar);
    if (calendar == null) {
      beginCalendar();
    }
    tidy();
  }

  /** Adds messages, and deletes those that have left the window. */
  void add(List<Typed> messages) throws IOException {
    calendar.read(clock.getAsLong());
    for (Entry entry : entries) {
      stale |= entry.time > calendar.latest;
      entry.time = Math.min(entry.time, calendar.latest);
    }
    List<Entry> added = new ArrayList<>();
    int number = entries.isEmpty() ? 0 : entries.get(entries.size() - 1).number;
    for (Typed message : messages) {
      added.add(new Entry(++number, calendar.now, message));
    }
    entries.addAll(added);
    stale |= expire();
    if (stale) {
      Disk.replace(file, encode(entries));
      stale = false;
      saveCalendar(); // last, as it marks an upgrade as done
    } else {
      stale = !added.isEmpty();
      saveCalendar();
      if (stale) {
        Files.write(file.toPath(), encode(added), StandardOpenOption.APPEND);
        stale = false;
      }
    }
  }

  /**
   * Deletes the messages that have left the window. If the disk is full, the file is rewritten by a
   * later call.
   */
  void tidy() {
    try {
      add(Collections.emptyList());
    } catch (IOException full) {
      stale = true;
    }
  }

  /** Counts a round's messages. Of equal ones, the newest is charged, as it is kept longest. */
  void addTaught(List<String> texts) throws IOException {
    Map<String, Entry> newest = new HashMap<>();
    entries.forEach(entry -> newest.put(entry.message.text, entry));
    for (String text : texts) {
      if (newest.containsKey(text)) { // unless it was wiped or edited during the round
        newest.get(text).taught++;
        stale = true;
      }
    }
    add(Collections.emptyList());
  }

  /** Returns whether a message is too old by the clock, even if the clock is not believed yet. */
  boolean seemsTooOld(Entry entry) {
    return calendar.now != Calendar.UNDATED && entry.time < calendar.now - MAX_MILLISECONDS;
  }

  /** Returns the date so many days ago, or the earliest date of all while the clock is astray. */
  long daysAgo(int days) {
    return calendar.now == Calendar.UNDATED ? Long.MIN_VALUE : today() - days * Calendar.DAY;
  }

  /** Returns the date by which text expires. */
  long today() {
    return calendar.believed;
  }

  /** Puts each message through a filter, even on a full disk. */
  void edit(UnaryOperator<Typed> filter) throws IOException {
    stale = true;
    entries.forEach(entry -> entry.message = filter.apply(entry.message));
    try {
      Disk.replaceEvenIfFull(file, encode(entries));
    } catch (IOException full) { // a placeholder can be longer than the word that it hides
      for (Entry entry : entries) {
        String text = entry.message.text.replace(Forgetting.PLACEHOLDER, " ");
        if (!text.equals(entry.message.text)) {
          entry.message = new Typed(text, Collections.emptyList());
        }
      }
      Disk.replaceEvenIfFull(file, encode(entries));
    }
    stale = false;
  }

  /** Deletes every message, which needs no free space. */
  void wipe() throws IOException {
    entries.clear();
    stale = true;
    wasDamaged = false;
    savedCalendar = null;
    beginCalendar();
    Bytes.deleteWithCopy(file);
    Files.deleteIfExists(calendarFile.toPath());
  }

  /**
   * Starts the calendar at the newest text. Text that is dated before earlier text was typed while
   * the clock was behind.
   */
  private void beginCalendar() {
    long newest = Long.MIN_VALUE;
    for (Entry entry : entries) {
      if (entry.time < Calendar.UNDATED) {
        stale |= entry.time < newest;
        newest = Math.max(newest, entry.time);
        entry.time = newest;
      }
    }
    calendar = new Calendar(newest == Long.MIN_VALUE ? clock.getAsLong() : newest);
  }

  private void saveCalendar() throws IOException {
    byte[] data = calendar.encode();
    if (!Arrays.equals(data, savedCalendar)) {
      Disk.replaceEvenIfFull(calendarFile, data);
      savedCalendar = data;
    }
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
    long oldest = daysAgo(Constants.Store.MAX_DAYS);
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
              "taught", entry.taught,
              "text", entry.message.text,
              "assisted", spans);
      lines.append(Bytes.text(line.encode())).append('\n');
    }
    return Bytes.of(lines.toString());
  }

  private static Entry decode(Json line) {
    List<int[]> spans = new ArrayList<>();
    String text = line.get("text").text();
    for (Json item : line.get("assisted").items()) {
      int[] span = item.wholes();
      item.require(span.length == 2);
      spans.add(span);
    }
    Typed message = new Typed(text, spans);
    Entry entry = new Entry(line.get("number").whole(), (long) line.get("time").number(), message);
    entry.taught = line.get("taught").isNull() ? 0 : line.get("taught").whole();
    return entry;
  }
}
