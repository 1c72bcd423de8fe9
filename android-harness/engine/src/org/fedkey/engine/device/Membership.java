package org.fedkey.engine.device;

import static org.fedkey.engine.Constants.Enrolment.MIN_PASSWORD;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.protocol.Invite;
import org.fedkey.engine.protocol.Server;
import org.fedkey.engine.text.Letters;

/**
 * An account with an aggregator. The device keeps the token, and never the password or the
 * authenticator's secret.
 */
public final class Membership {
  private static final String FILE = "membership.json";

  /** The details that the owner of a new account is shown, once. */
  public static final class Authenticator {
    public final String secret;

    /** The otpauth:// link for an authenticator app. */
    public final String uri;

    public final List<String> recoveryCodes = new ArrayList<>();

    private Authenticator(Json answer) {
      secret = answer.get("secret").text("[A-Z2-7]{32}");
      uri = answer.get("uri").text("otpauth://[!-~]{1,500}");
      answer.get("recovery_codes").items().forEach(c -> recoveryCodes.add(c.text("[a-z2-7-]{19}")));
    }
  }

  public final Server server;
  public final String name;
  private final String token;

  private Membership(Server server, String name, Json token) {
    this.server = server;
    this.name = name;
    this.token = token.text("[A-Za-z0-9_-]{43}");
  }

  /** Registers an account, which becomes active at its first login. */
  public static Authenticator register(Invite invite, String name, String password) throws Refused {
    Malformed.unless(
        Letters.count(password) >= MIN_PASSWORD && Letters.count(password) <= 256,
        "a password has " + MIN_PASSWORD + " to 256 characters");
    Json request = Json.object("invite", invite.secret, "name", plain(name), "password", password);
    return new Authenticator(new Client(invite.server, null).post("accounts", request));
  }

  public static Membership logIn(Server server, String name, String password, String code)
      throws Refused {
    // Apps show a code in groups, and keyboards capitalise.
    String bare = Letters.lower(code.replaceAll("[\\s-]", ""));
    Malformed.unless(
        bare.matches("[0-9]{6}|[a-z2-7]{16}"),
        "a code has six digits, and a recovery code 16 characters");
    Json request = Json.object("name", plain(name), "password", password, "code", bare);
    Json answer = new Client(server, null).post("tokens", request);
    return new Membership(server, plain(name), answer.get("token"));
  }

  /** Returns the folder's membership, or null if the device has joined no aggregator. */
  public static Membership load(File folder) throws IOException {
    File file = new File(folder, FILE);
    if (!file.exists()) {
      return null;
    }
    Json kept = Json.parse(Files.readAllBytes(file.toPath()), FILE);
    return new Membership(
        new Server(kept.get("server")), kept.get("name").text(), kept.get("token"));
  }

  public void save(File folder) throws IOException {
    Json kept = Json.object("server", server.toJson(), "name", name, "token", token);
    Bytes.writeAtomically(new File(folder, FILE), kept.encode());
  }

  /**
   * Deletes the membership from this device, without telling the aggregator. This writes nothing,
   * so it works on a full disk.
   */
  public static void forget(File folder) throws IOException {
    Bytes.deleteWithCopy(new File(folder, FILE));
  }

  public void deleteAccount() throws Refused {
    client().delete("account");
  }

  Client client() {
    return new Client(server, token);
  }

  private static String plain(String name) {
    Malformed.unless(
        name.trim().matches("[A-Za-z0-9_.@-]{1,64}"),
        "a name has 1 to 64 letters, digits or the signs _ . @ -");
    return Letters.lower(name.trim());
  }
}
