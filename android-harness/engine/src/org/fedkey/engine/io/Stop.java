package org.fedkey.engine.io;

import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Ends long work early, from another thread. The work throws {@link CancellationException} at its
 * next batch, pause or request.
 *
 * <p>Interrupting the thread has that effect too, but cannot be relied on: Android's HTTP client
 * clears the interrupt flag, and an interrupt does not wake a thread that waits on a socket. A stop
 * that has been asked for stays asked for.
 */
public final class Stop {
  /** The stop that governs each thread's work. Nobody can ask for a thread's initial stop. */
  private static final ThreadLocal<Stop> CURRENT = ThreadLocal.withInitial(Stop::new);

  public interface Work<T> {
    T run() throws IOException;
  }

  private final CountDownLatch asked = new CountDownLatch(1);
  private volatile Runnable abort; // breaks off the call that the work is blocked in, if any

  /** Does the work on this thread, until it is done or {@link #ask} is called. */
  public <T> T govern(Work<T> work) throws IOException {
    Stop outer = CURRENT.get();
    CURRENT.set(this);
    try {
      return work.run();
    } finally {
      CURRENT.set(outer);
    }
  }

  /** Asks the work to stop. Any thread may call this, even before the work has begun. */
  public void ask() {
    asked.countDown();
    Runnable blocked = abort;
    if (blocked != null) {
      blocked.run();
    }
  }

  public boolean isAsked() {
    return asked.getCount() == 0;
  }

  public static void ifAsked() {
    if (CURRENT.get().isAsked() || Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
  }

  public static void orSleep(double seconds) {
    try {
      CURRENT.get().asked.await((long) (1000 * seconds), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    ifAsked();
  }

  /** Makes a blocking call, which a stop breaks off by running {@code abort} on its own thread. */
  public static <T> T orWaitFor(Work<T> call, Runnable abort) throws IOException {
    Stop stop = CURRENT.get();
    stop.abort = abort;
    try {
      ifAsked();
      return call.run();
    } catch (IOException | RuntimeException e) {
      ifAsked(); // a call that was broken off fails, and that must not pass for a fault
      throw e;
    } finally {
      stop.abort = null;
    }
  }
}
