package org.fedkey.engine.device;

import org.fedkey.engine.protocol.Plan;
import org.fedkey.engine.protocol.Step;

/** Receives what a device tells its owner, which never includes typed text. */
public interface Progress {
  /** Reports what the device is doing, or why it is not training. */
  void report(String news);

  /** The device is about to take this step of a round. */
  void begins(Plan plan, Step step);

  void tookRelease();
}
