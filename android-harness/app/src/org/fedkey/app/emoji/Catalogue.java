package org.fedkey.app.emoji;

import android.graphics.Paint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Resources;
import org.fedkey.engine.text.Letters;

/**
 * The emoji that the picker offers, as Python's {@code emoji_catalogue.py} lists them. It gives
 * out none that this phone cannot draw. Use it on the main thread.
 */
public final class Catalogue {
  private static final int MAX_FOUND = 48;
  private static final Paint FONT = new Paint();
  private static final Map<String, Boolean> DRAWABLE = new HashMap<>();

  private static final class Entry {
    final int category;
    final String words; // with a space before and after each
    final String names; // likewise
    final List<String> forms; // the plain emoji, and then its skin tones from light to dark

    Entry(String line) {
      String[] fields = line.split("\t");
      category = Integer.parseInt(fields[0]);
      forms = Arrays.asList(fields[1].split(" "));
      words = " " + fields[2] + " ";
      names = " " + fields[3] + " ";
    }
  }

  private final List<Entry> entries = new ArrayList<>();
  private final Map<String, Entry> byForm = new HashMap<>();

  Catalogue() {
    for (String line : Bytes.text(Resources.read("emoji_catalogue.tsv")).split("\n")) {
      Entry entry = new Entry(line);
      entries.add(entry);
      entry.forms.forEach(form -> byForm.put(form, entry));
    }
  }

  /** Returns whether the phone's fonts draw the emoji as one picture. */
  public static boolean canDraw(String emoji) {
    return DRAWABLE.computeIfAbsent(emoji, FONT::hasGlyph);
  }

  /** The tone is 0 for none, or from 1 for light to 5 for dark. */
  List<String> inCategory(int category, int tone) {
    return select(entry -> entry.category == category, tone, entries.size());
  }

  /**
   * Returns the emoji with this name, then those with all its words, then with their beginnings.
   */
  List<String> search(String query, int tone) {
    List<String> words = Arrays.asList(Letters.lower(query).trim().split("[ '_-]+"));
    String name = " " + String.join("_", words) + " ";
    Predicate<Entry> named = it -> it.names.contains(name);
    Predicate<Entry> whole = it -> words.stream().allMatch(w -> it.words.contains(" " + w + " "));
    Predicate<Entry> begun = it -> words.stream().allMatch(w -> it.words.contains(" " + w));
    Set<String> found = new LinkedHashSet<>();
    for (Predicate<Entry> isWanted : Arrays.asList(named, whole, begun)) {
      found.addAll(select(isWanted, tone, MAX_FOUND));
    }
    return new ArrayList<>(found);
  }

  /** Returns the emoji in each skin tone, or alone if it has none. */
  List<String> formsOf(String emoji) {
    List<String> forms = new ArrayList<>();
    if (byForm.containsKey(emoji)) {
      forms.addAll(byForm.get(emoji).forms);
    }
    forms.removeIf(form -> !canDraw(form));
    return forms;
  }

  int toneOf(String form) {
    return byForm.get(form).forms.indexOf(form);
  }

  private List<String> select(Predicate<Entry> isWanted, int tone, int most) {
    List<String> found = new ArrayList<>();
    for (Entry entry : entries) {
      if (found.size() < most && isWanted.test(entry) && canDraw(entry.forms.get(0))) {
        boolean hasTone = tone < entry.forms.size() && canDraw(entry.forms.get(tone));
        found.add(entry.forms.get(hasTone ? tone : 0));
      }
    }
    return found;
  }
}
