package org.fedkey.engine;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.protocol.Server;

/** A server on loopback that answers nothing by itself. The test answers, or leaves it waiting. */
public final class SlowServer implements AutoCloseable {
  /** Every request that has arrived, as its method and path. */
  public final Queue<String> requests = new ConcurrentLinkedQueue<>();

  private final BlockingQueue<HttpExchange> waiting = new LinkedBlockingQueue<>();
  private final HttpServer http;

  public SlowServer() throws IOException {
    http = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    http.createContext(
        "/",
        exchange -> {
          requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
          exchange.getRequestBody().readAllBytes();
          waiting.add(exchange);
        });
    http.start();
  }

  public Server address() {
    String origin = "http://127.0.0.1:" + http.getAddress().getPort();
    return new Server(Json.object("server", origin, "key", "0".repeat(64)));
  }

  /** Waits for the next request. */
  public HttpExchange next() throws InterruptedException {
    HttpExchange exchange = waiting.poll(60, TimeUnit.SECONDS);
    if (exchange == null) {
      throw new AssertionError("no request came after " + requests);
    }
    return exchange;
  }

  public static void answer(HttpExchange exchange, int status) throws IOException {
    exchange.sendResponseHeaders(status, 2);
    exchange.getResponseBody().write(new byte[] {'{', '}'});
    exchange.close();
  }

  @Override
  public void close() {
    http.stop(0);
  }
}
