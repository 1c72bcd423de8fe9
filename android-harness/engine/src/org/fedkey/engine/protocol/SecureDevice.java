package org.fedkey.engine.protocol;

import static org.fedkey.engine.Constants.Messages.MAX_GROUP;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;

/**
 * A device's side of the secure sum (Bonawitz et al. 2017). docs/protocol.md gives every byte.
 *
 * <p>The device hides its vector under pads, which are streams of random numbers. It has one pad
 * with each neighbour, which one of the two adds and the other subtracts, and one pad of its own.
 * First it gives its neighbours Shamir shares of the key and of the seed behind those pads. At the
 * end it reveals one share for each neighbour: of the seed if that neighbour uploaded, and of the
 * key if it dropped out. The aggregator can then unmask the sum, and no single upload.
 *
 * <p>The aggregator may lie, so the device checks every message. It answers each step once and in
 * order. After it has refused a message with {@link Malformed}, it answers nothing more.
 */
public final class SecureDevice {
  private static final int SEALED_BYTES = 2 * Shamir.SHARE_BYTES + 16;

  /** The answer to the first step. */
  public final Json keys;

  private final Plan plan;
  private final RandomSource chance;
  private final byte[] sealing;
  private final byte[] padding;
  private final byte[] seed;
  private final Map<Integer, byte[]> agreed = new HashMap<>(); // each neighbour's X25519 secret
  private final Map<Integer, byte[]> held = new HashMap<>(); // a seed's share, then a key's
  private Step expected = Step.SHARE;
  private List<Json> roster;
  private int seat;
  private byte[] context;
  private Ring ring;

  public SecureDevice(Plan plan) {
    this(plan, new RandomSource());
  }

  SecureDevice(Plan plan, RandomSource chance) {
    this.plan = plan;
    this.chance = chance;
    sealing = chance.key();
    padding = chance.key();
    seed = chance.key();
    keys =
        Json.object(
            "sealing", Keys.publicKey(sealing),
            "padding", Keys.publicKey(padding),
            "commitment", Keys.commit(seed));
  }

  public Json share(Json message) {
    begin(Step.SHARE);
    roster = message.with("keys").get("keys").items();
    message.require(roster.size() <= MAX_GROUP);
    Malformed.unless(
        roster.size() >= Ring.MIN_SURVIVORS,
        "a group of " + roster.size() + " is below the floor of " + Ring.MIN_SURVIVORS);
    seat = findSeat();
    // Devices that were given different plans or rosters cannot open each other's shares.
    context = Bytes.join(plan.digest, message.digest());
    // The graph follows from the roster, so the aggregator cannot choose a weak graph.
    ring = new Ring(roster.size(), message.digest());
    Shamir ofSeed = new Shamir(seed, ring.threshold, chance);
    Shamir ofKey = new Shamir(padding, ring.threshold, chance);
    Map<Integer, String> sealed = new HashMap<>();
    for (int holder : ring.holders(seat)) {
      byte[] both = Bytes.join(ofSeed.share(holder), ofKey.share(holder));
      if (holder == seat) {
        held.put(seat, both);
      } else {
        agreed.put(holder, Keys.agree(sealing, key(holder, "sealing")));
        sealed.put(holder, Keys.seal(shareKey(seat, holder), both));
      }
    }
    expected = Step.SUBMIT;
    return Json.object("sealed", sealed);
  }

  /**
   * Returns the rounding thresholds. Only seats 2k and 2k + 1 know their key, even if one of them
   * drops out.
   */
  public float[] thresholds() {
    int partner = seat ^ 1;
    byte[] key =
        partner == roster.size()
            ? chance.key()
            : Keys.derive(Keys.agree(sealing, key(partner, "sealing")), context, "rounding");
    return LearningRule.thresholds(key, seat, plan.size);
  }

  /** Opens the neighbours' shares, pads {@code update} in place, and returns the upload. */
  public byte[] submit(Json inbox, int[] update, Counts counts) {
    begin(Step.SUBMIT);
    Map<String, Json> sealed = inbox.with("sealed").get("sealed").fields();
    require(sealed.size() + 1, "shared keys");
    Upload upload = new Upload(update, counts.values, plan.rule.largest, roster.size());
    for (Map.Entry<String, Json> share : sealed.entrySet()) {
      // Allow only one spelling of a seat, or one sender could be counted several times.
      inbox.require(share.getKey().matches("0|[1-9][0-9]{0,3}"));
      int peer = Integer.parseInt(share.getKey());
      Malformed.unless(
          agreed.containsKey(peer), "a share comes from a device that is not a neighbour");
      held.put(peer, Keys.unseal(shareKey(peer, seat), share.getValue().hex(SEALED_BYTES)));
      byte[] pair = Keys.agree(padding, key(peer, "padding"));
      upload.pad(Keys.derive(pair, context, "pair pad"), seat < peer);
    }
    upload.pad(Keys.derive(seed, context, "own pad"), true);
    expected = Step.UNMASK;
    return upload.pack();
  }

  public Json unmask(Json request) {
    begin(Step.UNMASK);
    Set<Integer> survivors = seats(request.with("survivors", "dropped").get("survivors"));
    Set<Integer> listed = seats(request.get("dropped"));
    // Revealing both shares of one device would unmask it, whatever the server claims.
    Malformed.unless(
        Collections.disjoint(survivors, listed),
        "a device is listed as both dropped and surviving");
    Malformed.unless(
        survivors.contains(seat), "this device submitted, but is not listed as surviving");
    listed.addAll(survivors);
    listed.retainAll(ring.holders(seat));
    Malformed.unless(
        listed.equals(held.keySet()), "the devices listed are not those that shared keys");
    survivors.retainAll(listed);
    require(survivors.size(), "survive");
    Map<Integer, String> shares = new HashMap<>();
    held.forEach(
        (peer, both) -> {
          int from = survivors.contains(peer) ? 0 : Shamir.SHARE_BYTES;
          shares.put(peer, Bytes.hex(Arrays.copyOfRange(both, from, from + Shamir.SHARE_BYTES)));
        });
    return Json.object("shares", shares);
  }

  private int findSeat() {
    Set<String> distinct = new HashSet<>();
    int found = -1;
    for (int n = 0; n < roster.size(); n++) {
      roster.get(n).with("sealing", "padding", "commitment").get("commitment").hex(32);
      Collections.addAll(distinct, key(n, "sealing"), key(n, "padding"));
      found = Arrays.equals(roster.get(n).encode(), keys.encode()) ? n : found;
    }
    Malformed.unless(
        found >= 0 && distinct.size() == 2 * roster.size(),
        "the roster must list this device, and no key twice");
    return found;
  }

  private void begin(Step step) {
    boolean inTurn = step == expected;
    expected = null;
    Malformed.unless(inTurn, "a step comes out of turn, or a second time");
  }

  private void require(int count, String what) {
    Malformed.unless(
        count >= ring.quorum, "only " + count + " devices " + what + "; " + ring.quorum + " must");
  }

  private String key(int of, String kind) {
    return roster.get(of).get(kind).hex(Keys.BYTES);
  }

  private byte[] shareKey(int sender, int recipient) {
    byte[] secret = agreed.get(sender == seat ? recipient : sender);
    return Keys.derive(secret, context, "share " + sender + " " + recipient);
  }

  private static Set<Integer> seats(Json list) {
    Set<Integer> seats = new HashSet<>();
    list.items().forEach(seat -> seats.add(seat.require(seat.whole() < MAX_GROUP).whole()));
    return seats;
  }
}
