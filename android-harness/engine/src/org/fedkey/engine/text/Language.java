package org.fedkey.engine.text;

import static org.fedkey.engine.Constants.Languages.DEFAULT;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Resources;

/**
 * A language pack: what the keyboard knows about a language, apart from its models. The build takes
 * the packs from {@code fedkey_models.languages}. Any thread may use one.
 */
public final class Language {
  private static final Json INDEX = read("languages.json");
  private static final Map<String, Language> LOADED = new HashMap<>();

  public final String code;

  /** The letters of each row of keys, from the top. */
  public final List<String> rows;

  public final EmojiRules emojiRules;

  private final Pattern offensive;
  private final List<String> possessives;

  private Language(String code) {
    this.code = code;
    Json pack = read("languages/" + code + ".json");
    rows = Collections.unmodifiableList(pack.get("rows").texts());
    offensive = Pattern.compile(pack.get("offensive").text(), Pattern.UNICODE_CASE);
    possessives = pack.get("possessives").texts();
    emojiRules =
        new EmojiRules(pack.get("emoji_names"), pack.get("emoji_phrases"), pack.get("emoji_tact"));
  }

  /**
   * Returns the pack for a code such as "es-MX", or else for "es", or else the default pack. Each
   * pack is loaded once, so packs can be compared with {@code ==}.
   */
  public static synchronized Language packFor(String code) {
    List<String> codes = INDEX.get("codes").texts();
    String broader = code.split("[-_]", -1)[0];
    String found = codes.contains(code) ? code : codes.contains(broader) ? broader : DEFAULT;
    return LOADED.computeIfAbsent(found, Language::new);
  }

  /** Returns the secret patterns of all packs. */
  static List<String> secretPatterns() {
    return INDEX.get("secrets").texts();
  }

  /** Returns whether a word in lower case, or a bare emoji, is offensive. */
  public boolean isOffensive(String word) {
    return offensive.matcher(word).matches();
  }

  /** Returns the word without its possessive ending, if it has one. */
  public String stem(String word) {
    String ending = possessives.stream().filter(word::endsWith).findFirst().orElse("");
    return Letters.withoutSuffix(word, ending);
  }

  private static Json read(String resource) {
    return Json.parse(Resources.read(resource), resource);
  }
}
