package org.fedkey.engine.protocol;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;

/** An aggregator's address, and the keys by which a device recognises it. */
public final class Server {
  private static final String OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
  private static final String LOOPBACK = "localhost|\\[::1\\]|127(\\." + OCTET + "){3}";
  private static final Pattern ORIGIN =
      Pattern.compile("(https?://([A-Za-z0-9._-]+|\\[[0-9A-Fa-f:.]+\\])(?::([0-9]{1,5}))?)/*");

  public final String origin;

  /** The hash of its signing key. */
  public final String key;

  /** The hash of its TLS key, or null if a certificate authority signed that key. */
  public final String pin;

  /** Whether it is reached over loopback, as the demo's is. */
  public final boolean isLocal;

  public Server(Json fields) {
    Matcher parts = ORIGIN.matcher(fields.get("server").text());
    int port = !parts.matches() ? 0 : parts.group(3) == null ? 1 : Integer.parseInt(parts.group(3));
    Malformed.unless(port > 0 && port < 65536, "the server must be like https://keys.example.org");
    origin = parts.group(1);
    isLocal = parts.group(2).matches(LOOPBACK);
    Malformed.unless(
        origin.startsWith("https") || isLocal,
        "the server must be https, as passwords would otherwise cross a network in clear");
    key = fields.get("key").hex(32);
    pin = fields.get("pin").isNull() ? null : fields.get("pin").hex(32);
  }

  public Json toJson() {
    return Json.object("server", origin, "key", key, "pin", pin);
  }

  public boolean isSameAs(Server other) {
    return origin.equals(other.origin) && key.equals(other.key) && Objects.equals(pin, other.pin);
  }
}
