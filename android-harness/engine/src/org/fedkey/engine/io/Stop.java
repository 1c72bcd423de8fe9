package org.fedkey.engine.io;

import java.util.concurrent.CancellationException;

/** Long work ends early when its thread is interrupted. */
public final class Stop {
  private Stop() {}

  public static void ifAsked() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
  }

  public static void orSleep(double seconds) {
    try {
      Thread.sleep((long) (1000 * seconds));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }
}
