package org.fedkey.engine.protocol;

import static org.fedkey.engine.Constants.Enrolment.LINK;
import static org.fedkey.engine.Constants.Enrolment.PAGE;

import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;

/**
 * An invite: a link to an aggregator's join page, or a link that opens the app. Its secret is in
 * the fragment, which no browser sends to a server.
 */
public final class Invite {
  public final Server server;
  public final String secret;

  public Invite(String link) {
    String[] parts = link.trim().split("#", 2);
    boolean opensApp = link.trim().startsWith(LINK);
    // Mail programs add queries of their own to the links that they pass on.
    String page = parts[0].split("\\?", 2)[0];
    Malformed.unless(
        opensApp || (page.endsWith(PAGE) && parts.length == 2),
        "an invite is like https://keys.example.org" + PAGE + "#key=...");
    List<String> pairs = new ArrayList<>();
    if (!opensApp) {
      Collections.addAll(pairs, "server", page.substring(0, page.length() - PAGE.length()));
    }
    for (String field : parts[1].split("&")) {
      String[] pair = field.split("=", 2);
      if (pair.length == 2 && (opensApp || !pair[0].equals("server"))) {
        Collections.addAll(pairs, pair[0], decode(pair[1]));
      }
    }
    Json fields = Json.parse(Json.object(pairs.toArray()).encode(), "the invite");
    server = new Server(fields);
    secret = fields.get("invite").hex(16);
  }

  private static String decode(String value) {
    try {
      return URLDecoder.decode(value, "UTF-8");
    } catch (UnsupportedEncodingException | IllegalArgumentException e) {
      throw new Malformed("the invite is cut short or damaged");
    }
  }
}
