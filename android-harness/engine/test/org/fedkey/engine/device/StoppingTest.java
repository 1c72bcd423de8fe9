package org.fedkey.engine.device;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URLStreamHandler;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.fedkey.engine.SlowServer;
import org.fedkey.engine.io.Stop;
import org.junit.After;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** An upload that is stopped ends and is not sent again, with the JDK's client and Android's. */
@RunWith(Parameterized.class)
public class StoppingTest {
  private static final String UPLOAD = "PUT /v1/upload";

  private final SlowServer server = new SlowServer();
  private final Stop stop = new Stop();
  private final FutureTask<Object> upload;
  private final Thread thread;

  public StoppingTest(String name, URLStreamHandler http) throws IOException {
    Client client = new Client(server.address(), "token", http);
    Stop.Work<Object> work =
        () -> {
          client.get("status"); // Android's client resends by itself on a connection that it reuses
          client.put("upload", new byte[200_000]);
          return null;
        };
    upload = new FutureTask<>(() -> stop.govern(work));
    thread = new Thread(upload);
  }

  @Parameterized.Parameters(name = "{0}")
  public static Object[][] clients() throws Exception {
    return new Object[][] {{"the JDK", null}, {"Android", AndroidHttp.handler()}};
  }

  @After
  public void close() {
    server.close();
  }

  @Test
  public void aStopBeforeTheWorkSendsNothing() {
    stop.ask();
    thread.start();
    assertStopped();
    assertEquals(List.of(), List.copyOf(server.requests));
  }

  @Test
  public void aStopBreaksOffTheWaitForAnAnswer() throws Exception {
    beginUpload();
    stop.ask();
    assertStoppedAfterOneUpload();
  }

  @Test
  public void aStopEndsThePauseBeforeTheNextAttempt() throws Exception {
    HttpExchange exchange = beginUpload();
    exchange.getResponseHeaders().add("Retry-After", "5");
    SlowServer.answer(exchange, 503);
    while (thread.getState() != Thread.State.TIMED_WAITING) {
      assertTrue(thread.isAlive());
      Thread.sleep(1);
    }
    stop.ask();
    assertStoppedAfterOneUpload();
  }

  @Test
  public void anInterruptIsNotTakenForAFaultOfTheNetwork() throws Exception {
    HttpExchange exchange = beginUpload();
    exchange.sendResponseHeaders(200, 100_000);
    exchange.getResponseBody().flush();
    thread.interrupt();
    try (exchange) {
      exchange.getResponseBody().write(new byte[100_000]);
    } catch (IOException e) {
      assertStopped(); // the client has hung up already
    }
    assertStoppedAfterOneUpload();
  }

  @Test
  public void withoutAStopAnUploadThatFailedIsSentAgain() throws Exception {
    SlowServer.answer(beginUpload(), 503);
    SlowServer.answer(server.next(), 200);
    upload.get(60, TimeUnit.SECONDS);
    assertEquals(2, server.requests.stream().filter(UPLOAD::equals).count());
  }

  private HttpExchange beginUpload() throws Exception {
    thread.start();
    SlowServer.answer(server.next(), 200);
    return server.next();
  }

  private void assertStoppedAfterOneUpload() {
    assertStopped();
    assertEquals(List.of("GET /v1/status", UPLOAD), List.copyOf(server.requests));
  }

  /** The wait is shorter than the client's own timeout, which would end a request too. */
  private void assertStopped() {
    Throwable failure =
        assertThrows(ExecutionException.class, () -> upload.get(20, TimeUnit.SECONDS)).getCause();
    assertTrue(failure.toString(), failure instanceof CancellationException);
  }
}
