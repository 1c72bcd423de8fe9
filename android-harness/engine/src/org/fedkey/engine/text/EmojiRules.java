package org.fedkey.engine.text;

import static org.fedkey.engine.Constants.Emoji.CLAUSE_MARKS;
import static org.fedkey.engine.Constants.Emoji.EDGE;
import static org.fedkey.engine.Constants.Emoji.LONGEST_NAME;
import static org.fedkey.engine.Constants.Emoji.LONGEST_PHRASE;
import static org.fedkey.engine.Constants.Emoji.MESSAGE_CHARACTERS;
import static org.fedkey.engine.Constants.Emoji.NEGATION_REACH;
import static org.fedkey.engine.Constants.Emoji.SENTENCE_MARKS;
import static org.fedkey.engine.Constants.Emoji.SHORTEST_PLURAL;
import static org.fedkey.engine.Constants.Emoji.STRETCHED;
import static org.fedkey.engine.Constants.Emoji.TOKEN;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.text.Phrases.Match;

/**
 * What a language pack says about emoji: which ones a text calls for, and which would be tactless.
 * The rules look only at the text, so they hold whatever the emoji model has learnt.
 */
public final class EmojiRules {
  /** The bare emoji that may be offered after bad news. */
  public final Set<String> sad;

  /** The bare emoji that may also be offered after bad news, if the last words call for them. */
  public final Set<String> kind;

  private final Set<String> glad;
  private final Map<String, Json> unicodeNames;
  private final List<String> plurals;
  private final Phrases names;
  private final Phrases exclamations;
  private final Phrases negations;
  private final Phrases breaks;
  private final Phrases grave;
  private final Phrases everyday;

  EmojiRules(Json unicodeNames, Json phrases, Json tact) {
    this.unicodeNames = unicodeNames.fields();
    plurals = Phrases.lines(phrases, "plurals");
    names = new Phrases(phrases, "names");
    exclamations = new Phrases(phrases, "exclamations");
    negations = new Phrases(tact, "negations");
    breaks = new Phrases(tact, "breaks");
    grave = new Phrases(tact, "grave");
    everyday = new Phrases(tact, "everyday");
    sad = bare(Phrases.lines(tact, "sad"));
    kind = bare(Phrases.lines(tact, "kind"));
    glad = bare(Phrases.lines(tact, "glad"));
  }

  /** Returns whether the text speaks of death, illness, violence or self-harm. */
  public boolean isGrave(String text) {
    List<String> words = new ArrayList<>(Collections.singleton(EDGE));
    String message = Letters.lower(Letters.last(text, MESSAGE_CHARACTERS)).replace('\u2019', '\'');
    for (Matcher token = TOKEN.matcher(message); token.find(); ) {
      words.add(CLAUSE_MARKS.contains(token.group()) ? EDGE : token.group());
    }
    words.add(EDGE);
    return anyCounts(words, grave.find(words, 0, words.size() - 1));
  }

  /** Returns the emoji that the last words name or call for, unless those words are negated. */
  public List<String> calledFor(List<Unit> units) {
    int end = units.size();
    while (end > 0 && isMark(units.get(end - 1), SENTENCE_MARKS)) {
      end--;
    }
    if (end == 0 || units.get(end - 1).kind != Unit.Kind.WORD) {
      return Collections.emptyList();
    }
    List<String> words = words(units.subList(0, end));
    Match named = named(words);
    return named == null || isNegated(words, named)
        ? Collections.emptyList()
        : Arrays.asList(named.label.split(" "));
  }

  /** Returns the bare emoji whose names follow a negation. */
  public Set<String> negated(List<Unit> units) {
    List<String> words = words(units);
    List<String> labels = new ArrayList<>();
    for (Match negation : negations.find(words, 0, words.size() - 1)) {
      int last = Math.min(negation.end + LONGEST_PHRASE, words.size());
      for (int end = negation.end + 1; end <= last; end++) {
        Match named = named(words.subList(0, end));
        if (named != null && isNegated(words, named)) {
          labels.add(named.label);
        }
      }
    }
    return bare(labels);
  }

  /** Returns whether an emoji is negated, or has the wrong mood, as a laugh after "not happy". */
  public boolean contradicts(String bare, Set<String> negated) {
    Set<String> opposite = sad.contains(bare) ? sad : glad;
    return negated.contains(bare) || !Collections.disjoint(negated, opposite);
  }

  /** Returns whether a match lies outside every everyday phrase, such as "killed it". */
  private boolean anyCounts(List<String> words, List<Match> matches) {
    for (Match match : matches) {
      List<Match> around = everyday.find(words, match.end - LONGEST_PHRASE, match.start);
      if (around.stream().noneMatch(phrase -> phrase.end >= match.end)) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether a negation stands shortly before a name, in the same clause. */
  private boolean isNegated(List<String> words, Match named) {
    for (Match match : exclamations.find(words, named.start, named.start)) {
      if (match.end == named.end) {
        return false;
      }
    }
    int first = named.start - NEGATION_REACH;
    for (Match match : breaks.find(words, first, named.start - 1)) {
      first = Math.max(first, match.end);
    }
    return anyCounts(words, negations.find(words, first, named.start - 1));
  }

  /** Returns the longest name or exclamation at the end, labelled with its emoji, or null. */
  private Match named(List<String> words) {
    int end = words.size();
    List<Match> found = new ArrayList<>();
    List<String> spelt = new ArrayList<>(words);
    for (String spelling : spellings(words.get(end - 1))) {
      spelt.set(end - 1, spelling);
      found.addAll(exclamations.find(spelt, end - LONGEST_PHRASE, end - 1));
      found.addAll(names.find(spelt, end - LONGEST_PHRASE, end - 1));
      for (int start = Math.max(end - LONGEST_NAME, 0); start < end; start++) {
        String name = spelt.subList(start, end).stream().collect(Collectors.joining("_"));
        if (unicodeNames.containsKey(name)) {
          found.add(new Match(unicodeNames.get(name).text(), start, end));
        }
      }
    }
    Match longest = null;
    for (Match match : found) {
      if (match.end == end && (longest == null || match.start < longest.start)) {
        longest = match;
      }
    }
    return longest;
  }

  /** Returns the word, its possible singulars, and its spellings without stretched letters. */
  private List<String> spellings(String word) {
    List<String> spellings = new ArrayList<>(Collections.singleton(word));
    for (String line : plurals) {
      String[] endings = (line + " ").split(" ", -1);
      if (word.endsWith(endings[0]) && Letters.count(word) >= SHORTEST_PLURAL) {
        spellings.add(Letters.withoutSuffix(word, endings[0]) + endings[1]);
      }
    }
    Matcher stretched = STRETCHED.matcher(word);
    if (stretched.find()) {
      Collections.addAll(spellings, stretched.replaceAll("$1$1"), stretched.replaceAll("$1"));
    }
    return spellings;
  }

  /** Returns the units as words. A mark becomes an edge if it ends a clause, or is dropped. */
  private static List<String> words(List<Unit> units) {
    List<String> words = new ArrayList<>(Collections.singleton(EDGE));
    for (Unit unit : units) {
      if (unit.kind != Unit.Kind.MARK) {
        words.add(unit.text);
      } else if (isMark(unit, CLAUSE_MARKS)) {
        words.add(EDGE);
      }
    }
    return words;
  }

  private static boolean isMark(Unit unit, String marks) {
    return unit.kind == Unit.Kind.MARK && marks.indexOf(unit.text.charAt(0)) >= 0;
  }

  private static Set<String> bare(List<String> lines) {
    Set<String> emoji = new HashSet<>();
    for (String line : lines) {
      Collections.addAll(emoji, Text.bareEmoji(line).split(" "));
    }
    return emoji;
  }
}
