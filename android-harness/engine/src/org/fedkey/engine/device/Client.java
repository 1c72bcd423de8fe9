package org.fedkey.engine.device;

import static org.fedkey.engine.Constants.Client.ATTEMPTS;
import static org.fedkey.engine.Constants.Client.DIGEST_HEADER;
import static org.fedkey.engine.Constants.Client.LONGEST_PAUSE;
import static org.fedkey.engine.Constants.Client.MAX_FILE;
import static org.fedkey.engine.Constants.Client.MAX_MESSAGE;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.URLStreamHandler;
import java.security.cert.CertificateException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.fedkey.engine.Constants;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.io.Stop;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.protocol.Server;
import org.fedkey.engine.text.Letters;

/** The aggregator's HTTP API, as a device calls it. */
final class Client implements Bundle.Source {
  private static final int TIMEOUT = 1000 * Constants.Pinning.TIMEOUT_SECONDS;
  private static final String JSON = "application/json";
  private static final int KEPT_FILES = 4;

  final Server server;
  private final String token;
  private final SSLSocketFactory pinned;
  private final URLStreamHandler handler;

  /** The last downloads, least recently used first. A visit's plans often name the same weights. */
  private final Map<String, byte[]> files = new LinkedHashMap<>();

  /** The token is null until the device has logged in. */
  Client(Server server, String token) {
    this(server, token, null);
  }

  /** The handler opens the connections. If it is null, the platform's own handler is used. */
  Client(Server server, String token, URLStreamHandler handler) {
    this.handler = handler;
    this.server = server;
    this.token = token;
    pinned = server.pin == null ? null : new Pin(server.pin).sockets();
  }

  @Override
  public byte[] file(String sha256) throws IOException {
    byte[] data = files.remove(sha256);
    if (data == null) {
      data = call("GET", "files/" + sha256, null, null, MAX_FILE);
    }
    if (files.size() == KEPT_FILES) {
      files.remove(files.keySet().iterator().next());
    }
    if (Bytes.hash(data).equals(sha256)) { // The caller refuses a damaged file.
      files.put(sha256, data);
    }
    return data;
  }

  Json get(String path) throws Refused {
    return Json.parse(call("GET", path, null, null, MAX_MESSAGE), "the aggregator's answer");
  }

  Json post(String path, Json body) throws Refused {
    byte[] answer = call("POST", path, body.encode(), JSON, MAX_MESSAGE);
    return Json.parse(answer, "the aggregator's answer");
  }

  void put(String path, Json body) throws Refused {
    call("PUT", path, body.encode(), JSON, MAX_MESSAGE);
  }

  void put(String path, byte[] body) throws Refused {
    call("PUT", path, body, "application/octet-stream", MAX_MESSAGE);
  }

  void delete(String path) throws Refused {
    call("DELETE", path, null, null, MAX_MESSAGE);
  }

  /** Returns the aggregator's text, shortened and without control characters, for a screen. */
  static String plain(String text) {
    return Letters.first(text, 200).replaceAll("\\p{C}", "?");
  }

  /** Returns the answer's body. Retries with the same bytes, and with exponential backoff. */
  private byte[] call(String method, String path, byte[] body, String type, int limit)
      throws Refused {
    for (int attempt = 0; ; attempt++) {
      try {
        return send(method, path, body, type, limit);
      } catch (Refused e) {
        boolean temporary = e.kind == Refused.Kind.UNAVAILABLE && e.retryAfter <= LONGEST_PAUSE;
        if (!temporary || attempt + 1 == ATTEMPTS) {
          throw e;
        }
        Stop.orSleep(Math.max(e.retryAfter, (1 + Math.random()) / 2 * (1 << attempt)));
      }
    }
  }

  private byte[] send(String method, String path, byte[] body, String type, int limit)
      throws Refused {
    try {
      HttpURLConnection http = open(method, path);
      return Stop.orWaitFor(() -> exchange(http, body, type, limit), http::disconnect);
    } catch (Refused e) {
      throw e;
    } catch (IOException e) {
      if (e instanceof InterruptedIOException && !(e instanceof SocketTimeoutException)) {
        Thread.currentThread().interrupt(); // Android's client cleared the flag as it threw this
        throw new CancellationException();
      }
      boolean untrusted = e.getCause() instanceof CertificateException;
      String reason = String.valueOf((untrusted ? e.getCause() : e).getMessage());
      Refused.Kind kind = untrusted ? Refused.Kind.OTHER : Refused.Kind.UNAVAILABLE;
      throw new Refused(kind, "cannot reach " + server.origin + ": " + plain(reason), 0);
    }
  }

  private static byte[] exchange(HttpURLConnection http, byte[] body, String type, int limit)
      throws IOException {
    if (body != null) {
      http.setRequestProperty("Content-Type", type);
      http.setRequestProperty(DIGEST_HEADER, contentDigest(body));
      http.setDoOutput(true);
    }
    http.connect();
    Stop.ifAsked(); // disconnect() does nothing to a connection that has not yet been begun
    if (body != null) {
      try (OutputStream out = http.getOutputStream()) {
        out.write(body);
      }
    }
    int status = http.getResponseCode();
    int wait = Math.max(0, Math.min(http.getHeaderFieldInt("Retry-After", 0), 3600));
    byte[] answer;
    try (InputStream in = status < 400 ? http.getInputStream() : http.getErrorStream()) {
      answer = in == null ? new byte[0] : Bytes.read(in, limit);
    }
    if (answer.length < http.getContentLength()) {
      throw new IOException("the answer was cut short");
    }
    if (status / 100 != 2) {
      throw new Refused(Refused.kindOf(status), detail(answer) + " (" + status + ")", wait);
    }
    String digest = http.getHeaderField(DIGEST_HEADER);
    if (digest != null && !digest.contains(contentDigest(answer))) {
      throw new IOException("the answer was damaged on its way");
    }
    return answer;
  }

  /** Returns the value of a body's Content-Digest header (RFC 9530). */
  static String contentDigest(byte[] body) {
    return "sha-256=:" + Base64.getEncoder().encodeToString(Bytes.sha256(body)) + ":";
  }

  private HttpURLConnection open(String method, String path) throws IOException {
    URL url = new URL(null, server.origin + "/v1/" + path, handler);
    // Plain HTTP is allowed only to loopback, and a proxy would carry it over a network.
    boolean inClear = url.getProtocol().equals("http");
    HttpURLConnection http =
        (HttpURLConnection) (inClear ? url.openConnection(Proxy.NO_PROXY) : url.openConnection());
    if (pinned != null && !inClear) {
      ((HttpsURLConnection) http).setSSLSocketFactory(pinned);
      ((HttpsURLConnection) http).setHostnameVerifier((host, session) -> true);
    }
    http.setRequestMethod(method);
    http.setInstanceFollowRedirects(false);
    http.setConnectTimeout(TIMEOUT);
    http.setReadTimeout(TIMEOUT);
    http.setRequestProperty("Accept", "*/*");
    http.setRequestProperty("Accept-Encoding", "identity");
    http.setRequestProperty("User-Agent", "fedkey"); // Android's default names the phone's model
    if (token != null) {
      http.setRequestProperty("Authorization", "Bearer " + token);
    }
    return http;
  }

  private static String detail(byte[] answer) {
    try {
      return plain(Json.parse(answer, "a refusal").get("detail").text());
    } catch (Malformed e) { // a proxy's answer may be anything
      return "the server refused";
    }
  }
}
