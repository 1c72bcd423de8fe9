package org.fedkey.engine.protocol;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import org.fedkey.engine.Vectors;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.junit.Test;

public class BallotTest {
  private final Json vectors = Vectors.json("ballots");
  private final Ballot ballot = new Ballot(vectors.get("ballot"));

  @Test
  public void setsAndFlipsTheSameCellsAsPython() {
    int[] bits =
        ballot.fillIn(vectors.get("words").texts(), Bytes.unhex(vectors.get("key").text()));
    ByteBuffer bytes = ByteBuffer.allocate(bits.length);
    Arrays.stream(bits).forEach(bit -> bytes.put((byte) bit));
    assertEquals(vectors.get("bits").text(), Bytes.hash(bytes.array()));
  }

  @Test
  public void drawsFreshNoiseEachTime() {
    int[] first = ballot.fillIn(Collections.emptyList());
    assertFalse(Arrays.equals(first, ballot.fillIn(Collections.emptyList())));
  }

  @Test
  public void refusesTooManyPrefixes() {
    Json greedy = Json.object("id", ballot.id, "prefixes", Collections.nCopies(9, 3));
    Vectors.assertRefused("malformed", () -> new Ballot(greedy));
  }
}
