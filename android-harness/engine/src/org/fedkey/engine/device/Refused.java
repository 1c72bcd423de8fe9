package org.fedkey.engine.device;

import java.io.IOException;

/** The aggregator turned a request down, or did not answer. */
public final class Refused extends IOException {
  private static final long serialVersionUID = 1;

  public enum Kind {
    /** The token or the credentials are not valid. */
    LOGGED_OUT,
    /** The round went on, or ended, without this device. */
    LEFT_OUT,
    /** The step has not opened yet. */
    TOO_EARLY,
    /** The app and the aggregator speak different versions of the protocol. */
    OUTDATED,
    /** No answer came, or the answer says to try again later. */
    UNAVAILABLE,
    OTHER
  }

  public final Kind kind;

  /** The seconds that the aggregator asks the device to wait. */
  final int retryAfter;

  Refused(Kind kind, String reason, int retryAfter) {
    super(reason);
    this.kind = kind;
    this.retryAfter = retryAfter;
  }

  static Kind kindOf(int status) {
    switch (status) {
      case 401:
        return Kind.LOGGED_OUT;
      case 410:
        return Kind.LEFT_OUT;
      case 425:
        return Kind.TOO_EARLY;
      case 426:
        return Kind.OUTDATED;
      default:
        return status == 408 || status == 429 || status >= 500 ? Kind.UNAVAILABLE : Kind.OTHER;
    }
  }
}
