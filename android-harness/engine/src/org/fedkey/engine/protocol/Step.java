package org.fedkey.engine.protocol;

import java.util.Locale;
import org.fedkey.engine.Constants;
import org.fedkey.engine.io.Json;

/** The four steps of the secure sum. In each, a device downloads a prompt and sends its answer. */
public enum Step {
  ADVERTISE,
  SHARE,
  SUBMIT,
  UNMASK;

  private final Json paths = Constants.Steps.PATHS.get(name().toLowerCase(Locale.ROOT));

  /** The prompt's path under the round's own. It is empty for the first step, which has none. */
  public final String promptPath = paths.get("prompt").text();

  /** The answer's path under the round's own. */
  public final String answerPath = paths.get("answer").text();
}
