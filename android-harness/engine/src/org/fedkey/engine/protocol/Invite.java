package org.fedkey.engine.protocol;

import static org.fedkey.engine.Constants.Enrolment.LINK;

import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;

/** An invite link. Its fields are in the fragment, which no browser sends to a server. */
public final class Invite {
  public final Server server;
  public final String secret;

  public Invite(String link) {
    Malformed.unless(link.trim().startsWith(LINK), "an invite begins with " + LINK);
    List<String> pairs = new ArrayList<>();
    for (String field : link.trim().substring(LINK.length()).split("&")) {
      String[] pair = field.split("=", 2);
      if (pair.length == 2) {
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
