package org.fedkey.engine.protocol;

import static org.fedkey.engine.Constants.Cells.FIRST_REGION_CODE;
import static org.fedkey.engine.Constants.Cells.FLIP_BELOW;
import static org.fedkey.engine.Constants.Cells.MAX_PREFIXES;
import static org.fedkey.engine.Constants.Cells.MULTIPLIER;
import static org.fedkey.engine.Constants.Cells.REGION;
import static org.fedkey.engine.Constants.Cells.WORD_CELLS;

import java.math.BigInteger;
import java.util.List;
import org.fedkey.engine.io.Json;

/**
 * A vote on new words. A device sets a cell for each of a word's prefixes and three for the whole
 * word, and then flips every bit with a fixed chance.
 */
public final class Ballot {
  public final String id;
  private final int[] prefixes; // their lengths, in code points

  public Ballot(Json ballot) {
    id = ballot.with("id", "prefixes").get("id").hex(16);
    prefixes = ballot.get("prefixes").wholes();
    ballot.require(prefixes.length <= MAX_PREFIXES);
  }

  public int size() {
    return (WORD_CELLS + prefixes.length) * REGION;
  }

  /** Returns the bits to upload, with fresh noise. */
  public int[] fillIn(List<String> words) {
    return fillIn(words, new RandomSource().key());
  }

  int[] fillIn(List<String> words, byte[] noiseKey) {
    int[] bits = new int[size()];
    int[] noise = new int[size()];
    words.forEach(word -> mark(bits, word.codePoints().toArray()));
    new KeyStream(noiseKey).addTo(noise, 1, 1);
    for (int n = 0; n < bits.length; n++) {
      bits[n] ^= noise[n] < FLIP_BELOW ? 1 : 0;
    }
    return bits;
  }

  private void mark(int[] bits, int[] letters) {
    long[] hashes = new long[letters.length + 1];
    hashes[0] = new BigInteger(id.substring(0, 16), 16).longValue();
    for (int n = 0; n < letters.length; n++) {
      hashes[n + 1] = extended(hashes[n], letters[n]);
    }
    for (int region = 0; region < WORD_CELLS; region++) {
      bits[cellIn(region, hashes[letters.length])] = 1;
    }
    for (int n = 0; n < prefixes.length; n++) {
      if (prefixes[n] < letters.length) {
        bits[cellIn(WORD_CELLS + n, hashes[prefixes[n]])] = 1;
      }
    }
  }

  private static long extended(long hash, int code) {
    long mixed = (hash ^ code) * MULTIPLIER;
    return mixed ^ mixed >>> 32;
  }

  private static int cellIn(int region, long hash) {
    long spread = extended(extended(hash, FIRST_REGION_CODE + region), 0);
    return region * REGION + (int) (spread & REGION - 1);
  }
}
