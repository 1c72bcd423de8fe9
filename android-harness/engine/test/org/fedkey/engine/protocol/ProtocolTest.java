package org.fedkey.engine.protocol;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.fedkey.engine.Vectors;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.junit.Test;

/** The calculations of docs/protocol-vectors.json. */
public class ProtocolTest {
  private final Json vectors = Vectors.json("protocol");

  @Test
  public void invites() {
    for (Json vector : vectors.get("invites").get("accepted").items()) {
      Invite invite = new Invite(" " + vector.get("link").text() + "&later=1\n");
      Vectors.assertSame(new Server(vector).toJson(), invite.server.toJson());
      assertEquals(vector.get("server").text(), invite.server.origin);
      assertEquals(vector.get("invite").text(), invite.secret);
    }
    for (String link : vectors.get("invites").get("refused").texts()) {
      assertThrows(link, Malformed.class, () -> new Invite(link));
    }
  }

  @Test
  public void onlyLoopbackMayBeSpokenToInClear() {
    String link = vectors.get("invites").get("accepted").items().get(2).get("link").text();
    for (String host :
        new String[] {"127.0.0.1.example.org", "localhost.example.org", "127.0.0.999"}) {
      Vectors.assertRefused("https", () -> new Invite(link.replace("127.0.0.1", host)));
    }
  }

  @Test
  public void signatures() {
    String key = vectors.get("signatures").get("key_hash").text();
    for (String kind : new String[] {"release", "plan"}) {
      Json vector = vectors.get("signatures").get(kind);
      Json signed = Json.object(kind, vector.get("message"), "signature", vector.get("signature"));
      assertEquals(
          vector.get("digest").text(), Bytes.hex(Keys.verified(signed, kind, key).digest()));
      Vectors.assertRefused(
          "another key", () -> Keys.verified(signed, kind, Bytes.hash(new byte[0])));
      String altered = Bytes.text(signed.encode()).replace("\"number\":", "\"number\":1");
      Vectors.assertRefused(
          "false", () -> Keys.verified(Json.parse(Bytes.of(altered), ""), kind, key));
    }
  }

  @Test
  public void graphs() {
    Json graphs = vectors.get("graphs");
    for (Map.Entry<String, Json> it : graphs.get("degree_and_threshold").fields().entrySet()) {
      Ring ring = new Ring(Integer.parseInt(it.getKey()), new byte[32]);
      assertArrayEquals(
          it.getKey(), it.getValue().wholes(), new int[] {ring.degree, ring.threshold});
      assertEquals(it.getKey(), graphs.get("quorum").get(it.getKey()).whole(), ring.quorum);
    }
    Json vector = graphs.get("ring");
    Ring ring = new Ring(vector.get("size").whole(), bytes(vector.get("roster_digest")));
    for (Map.Entry<String, Json> it : vector.get("holders").fields().entrySet()) {
      Set<Integer> holders = ring.holders(Integer.parseInt(it.getKey()));
      assertArrayEquals(it.getValue().wholes(), holders.stream().mapToInt(n -> n).toArray());
    }
  }

  @Test
  public void lanesAndPads() {
    for (Json it : vectors.get("lanes").items()) {
      int[] counts = it.get("counts").wholes();
      int devices = it.get("devices").whole();
      Upload upload =
          new Upload(it.get("update").wholes(), counts, it.get("largest").whole(), devices);
      assertEquals(it.get("packed").text(), Bytes.hex(upload.pack()));
      upload.pad(bytes(it.get("pad_key")), true);
      assertEquals(it.get("packed_with_pad_added").text(), Bytes.hex(upload.pack()));
      upload.pad(bytes(it.get("pad_key")), false);
      assertEquals(it.get("packed").text(), Bytes.hex(upload.pack()));
    }
  }

  @Test
  public void masks() {
    Json it = vectors.get("rules");
    float[] u = LearningRule.thresholds(bytes(it.get("rounding_key")), 0, 16);
    assertArrayEquals(it.get("u_even_seat").floats(), u, 0);
    float[] odd = LearningRule.thresholds(bytes(it.get("rounding_key")), 1, 16);
    assertArrayEquals(it.get("u_odd_seat").floats(), odd, 0);
    Map<String, Json> encoded = it.get("encoded_by_even_seat").fields();
    assertEquals(encoded.size(), LearningRule.values().length);
    for (LearningRule rule : LearningRule.values()) {
      float[] delta = it.get("delta").floats();
      float[] steps = it.get("steps").floats();
      int[] found =
          rule.encode(delta, it.get("frozen").floats(), steps, it.get("lessons").whole(), u);
      assertArrayEquals(encoded.get(rule.toString()).wholes(), found);
    }
  }

  @Test
  public void cappedCounts() {
    for (Json vector : vectors.get("capped").items()) {
      int[] it = vector.wholes();
      Counts counts = new Counts();
      counts.addSuggestions(it[0], it[1]);
      assertArrayEquals(new int[] {it[2], it[3]}, Arrays.copyOfRange(counts.values, 5, 7));
    }
  }

  @Test
  public void damagedJsonIsRefusedWithoutBeingQuoted() {
    Random random = new Random(1);
    for (int n = 0; n < 2000; n++) {
      byte[] plan = vectors.get("round").get("plan").encode();
      plan[random.nextInt(plan.length)] = (byte) "{}[]\\\",:-e0 \0".charAt(random.nextInt(13));
      try {
        assertTrue(new Plan(Json.parse(plan, "the plan")).size >= 0);
      } catch (Malformed e) {
        assertFalse(e.getMessage().contains("aaaa"));
      }
    }
    byte[] nested = new byte[1 << 20];
    Arrays.fill(nested, (byte) '[');
    Vectors.assertRefused("not JSON", () -> Json.parse(nested, "it"));
    Vectors.assertRefused("not JSON", () -> Json.parse(Bytes.of("\"\\uzzzz\""), "it"));
  }

  static byte[] bytes(Json hex) {
    return Bytes.unhex(hex.text());
  }
}
