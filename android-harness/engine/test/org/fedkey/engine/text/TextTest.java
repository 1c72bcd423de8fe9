package org.fedkey.engine.text;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.fedkey.engine.Vectors;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.model.Lexicon;
import org.fedkey.engine.model.Scoring;
import org.fedkey.engine.model.Task;
import org.junit.Test;

public class TextTest {
  private final Tokenizer tokenizer = Vectors.BASE.tokenizer;

  @Test
  public void unitsTokensAndSecretsAreThoseOfPython() {
    for (Json vector : Vectors.json("texts").items()) {
      String text = vector.get("text").text();
      String plain = Text.normalize(text);
      List<String> units = new ArrayList<>();
      for (Unit unit : Text.split(text)) {
        units.add(unit.kind + " " + unit.text + " " + plain.substring(unit.start, unit.end));
      }
      assertEquals(text, vector.get("units").texts(), units);
      int[] tokens = tokenizer.encode(Text.split(text)).stream().mapToInt(n -> n).toArray();
      assertArrayEquals(text, vector.get("tokens").wholes(), tokens);
      assertEquals(vector.get("hidden").text(), Redaction.withoutSecrets(new Typed(plain)).text);
      assertEquals(vector.get("refiltered").text(), Redaction.refiltered(new Typed(plain)).text);
      assertEquals(text, vector.get("words").whole(), Scoring.questions(Task.WORD, text));
    }
  }

  @Test
  public void everyWordOfTheLexiconHasTheTokensAndPolitenessOfPython() {
    Lexicon lexicon = Vectors.BASE.lexicon;
    Json vector = Vectors.json("lexicon");
    Map<String, Json> tokens = vector.get("tokens").fields();
    Set<String> offensive = new HashSet<>(vector.get("offensive").texts());
    assertEquals(tokens.keySet(), new HashSet<>(Arrays.asList(lexicon.index.words)));
    tokens.forEach(
        (word, expected) -> {
          assertArrayEquals(word, expected.wholes(), tokenizer.encodeWord(word));
          assertEquals(
              word, offensive.contains(word), !lexicon.isPolite[lexicon.index.number(word)]);
        });
  }

  @Test
  public void theDictionaryHoldsItsWordsAndNoOthers() {
    Vectors.json("dictionary")
        .fields()
        .forEach((w, held) -> assertEquals(w, held.flag(), Vectors.BASE.dictionary().contains(w)));
  }

  @Test
  public void emojiAreSpeltAsInPython() {
    Vectors.json("forms")
        .fields()
        .forEach((bare, it) -> assertEquals(it.text(), Text.emojiForm(bare)));
  }
}
