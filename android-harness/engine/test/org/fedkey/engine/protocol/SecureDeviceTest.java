package org.fedkey.engine.protocol;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;

import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.fedkey.engine.Vectors;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.junit.Test;

/** The round of docs/protocol-vectors.json, and what a device refuses in it. */
public class SecureDeviceTest {
  private final Json round = Vectors.json("protocol").get("round");
  private final Json roster = round.get("roster");
  private Json seat = round.get("seats").get("0");

  @Test
  public void eachMessageIsThatOfPython() {
    for (Map.Entry<String, Json> it : round.get("seats").fields().entrySet()) {
      seat = it.getValue();
      SecureDevice device = device(round.get("plan"));
      Vectors.assertSame(seat.get("shares"), device.share(roster));
      byte[] key = ProtocolTest.bytes(seat.get("rounding_key"));
      float[] u = LearningRule.thresholds(key, Integer.parseInt(it.getKey()), 21);
      assertArrayEquals(u, device.thresholds(), 0);
      assertEquals(seat.get("upload").text(), Bytes.hex(submit(device, seat.get("inbox"))));
      Vectors.assertSame(seat.get("revealed"), device.unmask(round.get("survivors")));
      Vectors.assertRefused("second time", () -> device.unmask(round.get("survivors")));
    }
  }

  @Test
  public void keysAreFreshEachRound() {
    Plan plan = new Plan(round.get("plan"));
    Map<String, Json> other = new SecureDevice(plan).keys.fields();
    new SecureDevice(plan)
        .keys
        .fields()
        .forEach((k, v) -> assertNotEquals(v.text(), other.get(k).text()));
  }

  @Test
  public void aBadRosterIsRefused() {
    List<Json> keys = roster.get("keys").items();
    refusesRoster("below the floor", keys.subList(0, Ring.MIN_SURVIVORS - 1));
    refusesRoster("must list this device", keys.subList(1, keys.size()));
    keys.add(keys.get(5));
    refusesRoster("no key twice", keys);
    String zero = Bytes.hex(new byte[32]);
    String other = Bytes.hash(new byte[0]);
    keys.set(5, Json.object("sealing", zero, "padding", other, "commitment", other));
    refusesRoster("low order", keys);
  }

  @Test
  public void aBadInboxIsRefused() {
    Map<String, Json> sealed = seat.get("inbox").get("sealed").fields();
    Map<String, Json> few = new HashMap<>(sealed);
    few.keySet().removeAll(Arrays.asList("1", "2", "4"));
    refusesInbox("only 11 devices shared keys", few);
    few.put("05", sealed.get("5"));
    refusesInbox("malformed", few);
    sealed.put("0", sealed.get("1"));
    refusesInbox("not a neighbour", sealed);
    sealed.put("3", sealed.remove("0"));
    refusesInbox("altered", sealed);
  }

  @Test
  public void sharesForAnotherPlanDoNotOpen() {
    String plan = Bytes.text(round.get("plan").encode()).replace("signed", "fedmask");
    SecureDevice device = device(Json.parse(Bytes.of(plan), "plan"));
    device.share(roster);
    Vectors.assertRefused("another plan", () -> submit(device, seat.get("inbox")));
  }

  @Test
  public void aBadUnmaskRequestIsRefusedAndSoIsTheNext() {
    refusesUnmask("both", "0 1 2 4 5 6 7 8 9 10 11 12 13 14", "9");
    refusesUnmask("not listed as surviving", "1 2 4 5 6 7 8 9 10 11 12 13 14", "0");
    refusesUnmask("not those that shared", "0 1 2 3 4 5 6 7 8 10 11 12 13 14", "9");
    refusesUnmask("not those that shared", "0 1 2 4 5 6 7 8 10 11 12 13", "9");
    refusesUnmask("only 11 devices survive", "0 1 2 4 5 6 7 8 10 11 12 12 99", "9 13 14");
  }

  /** Twelve shares rebuild a secret in a group of 17, but twelve survivors are too few. */
  @Test
  public void aGroupOfSeventeenNeedsThirteenAtBothSteps() {
    Plan plan = new Plan(round.get("plan"));
    List<SecureDevice> devices = new ArrayList<>();
    List<Json> keys = new ArrayList<>();
    for (int n = 0; n < 17; n++) {
      devices.add(new SecureDevice(plan));
      keys.add(devices.get(n).keys);
    }
    List<Json> sealed = new ArrayList<>();
    devices.forEach(it -> sealed.add(it.share(Json.object("keys", keys)).get("sealed")));

    Vectors.assertRefused(
        "only 12 devices shared keys; 13 must",
        () -> submit(devices.get(0), inbox(sealed.subList(0, 12), 0)));
    submit(devices.get(1), inbox(sealed.subList(0, 13), 1));
    Json request =
        Json.object("survivors", seats("0 1 2 3 4 5 6 7 8 9 10 11"), "dropped", seats("12"));
    Vectors.assertRefused("only 12 devices survive; 13 must", () -> devices.get(1).unmask(request));
  }

  @Test
  public void stepsComeInOrder() {
    Vectors.assertRefused(
        "out of turn", () -> device(round.get("plan")).unmask(round.get("survivors")));
  }

  private void refusesRoster(String reason, List<Json> keys) {
    Vectors.assertRefused(reason, () -> device(round.get("plan")).share(Json.object("keys", keys)));
  }

  private void refusesInbox(String reason, Map<String, Json> sealed) {
    SecureDevice device = device(round.get("plan"));
    device.share(roster);
    Vectors.assertRefused(reason, () -> submit(device, Json.object("sealed", sealed)));
  }

  private void refusesUnmask(String reason, String survivors, String dropped) {
    SecureDevice device = device(round.get("plan"));
    device.share(roster);
    submit(device, seat.get("inbox"));
    Json request = Json.object("survivors", seats(survivors), "dropped", seats(dropped));
    Vectors.assertRefused(reason, () -> device.unmask(request));
    Vectors.assertRefused("out of turn", () -> device.unmask(round.get("survivors")));
  }

  private static Json inbox(List<Json> sealedBySender, int recipient) {
    Map<Integer, Json> sealed = new HashMap<>();
    for (int sender = 0; sender < sealedBySender.size(); sender++) {
      if (sender != recipient) {
        sealed.put(sender, sealedBySender.get(sender).get(Integer.toString(recipient)));
      }
    }
    return Json.object("sealed", sealed);
  }

  private static Json seats(String numbers) {
    return Json.parse(Bytes.of("[" + numbers.replace(' ', ',') + "]"), "seats");
  }

  private byte[] submit(SecureDevice device, Json inbox) {
    Counts counts = new Counts();
    System.arraycopy(seat.get("counts").wholes(), 0, counts.values, 0, counts.values.length);
    return device.submit(inbox, seat.get("update").wholes(), counts);
  }

  /** With the seat's recorded secrets. */
  private SecureDevice device(Json plan) {
    Deque<Json> drawn = new ArrayDeque<>();
    Collections.addAll(
        drawn, seat.get("sealing_secret"), seat.get("padding_secret"), seat.get("seed"));
    for (String name : new String[] {"seed_coefficients", "padding_coefficients"}) {
      List<Json> coefficients = seat.get(name).items();
      Collections.reverse(coefficients);
      drawn.addAll(coefficients);
    }
    return new SecureDevice(
        new Plan(plan),
        new RandomSource() {
          @Override
          byte[] key() {
            return ProtocolTest.bytes(drawn.remove());
          }

          @Override
          BigInteger below(BigInteger bound) {
            return new BigInteger(1, key());
          }
        });
  }
}
