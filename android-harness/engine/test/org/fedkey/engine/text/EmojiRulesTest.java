package org.fedkey.engine.text;

import static org.junit.Assert.assertEquals;

import java.util.HashSet;
import java.util.List;
import org.fedkey.engine.Vectors;
import org.fedkey.engine.io.Json;
import org.junit.Test;

public class EmojiRulesTest {
  @Test
  public void badNewsNamesAndNegationsAreThoseOfPython() {
    EmojiRules rules = Vectors.BASE.language.emojiRules;
    for (Json vector : Vectors.json("emoji_rules").items()) {
      String text = vector.get("text").text();
      List<Unit> units = Text.split(text);
      assertEquals(text, vector.get("grave").flag(), rules.isGrave(text));
      assertEquals(text, vector.get("called_for").texts(), rules.calledFor(units));
      assertEquals(text, new HashSet<>(vector.get("negated").texts()), rules.negated(units));
    }
  }
}
