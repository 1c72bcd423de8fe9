package org.fedkey.engine.device;

import static org.fedkey.engine.Constants.Voting.MAX_ANSWERS;
import static org.fedkey.engine.Constants.Voting.QUARTER_SECONDS;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.util.stream.IntStream;
import org.fedkey.engine.Vectors;
import org.fedkey.engine.io.Json;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class VotingTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void votesForTheSameWordsAsPython() {
    Json vectors = Vectors.json("ballots");
    assertEquals(
        vectors.get("words").texts(),
        Voting.unlistedWords(vectors.get("messages").texts(), Vectors.BASE));
  }

  @Test
  public void answersEachBallotOnceAndOnlyAFewInAQuarter() {
    File file = new File(folder.getRoot(), "answers");
    assertTrue(Voting.claim(file, "0", 10));
    assertFalse(Voting.claim(file, "0", 11));
    long more = IntStream.range(1, 10).filter(n -> Voting.claim(file, "" + n, 20)).count();
    assertEquals(MAX_ANSWERS - 1, more);
    assertFalse(Voting.claim(file, "10", 0)); // the clock was put back
    assertFalse(Voting.claim(file, "0", 2 * QUARTER_SECONDS));
    assertTrue(Voting.claim(file, "10", 2 * QUARTER_SECONDS));
  }

  @Test
  public void aDamagedRecordCountsAsUsedUpForOneQuarter() throws IOException {
    File file = folder.newFile();
    assertFalse(Voting.claim(file, "0", 0));
    assertTrue(Voting.claim(file, "0", QUARTER_SECONDS));
  }
}
