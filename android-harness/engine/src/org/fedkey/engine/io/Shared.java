package org.fedkey.engine.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * What the build takes from the Python engine: constants, patterns, word lists and the base bundle.
 * They come with the installed program, and no download changes them.
 */
public final class Shared {
  private static final Json CONSTANTS = Json.parse(file("constants.json"), "the constant");

  private Shared() {}

  /** By its Python module and name, as in {@code graph.MIN_SURVIVORS}. */
  public static Json get(String name) {
    return CONSTANTS.get(name);
  }

  public static int whole(String name) {
    return get(name).whole();
  }

  public static float number(String name) {
    return (float) get(name).number();
  }

  public static Pattern pattern(String name) {
    return Pattern.compile(get(name).text(), Pattern.UNICODE_CASE);
  }

  public static byte[] file(String name) {
    try (InputStream in = Shared.class.getResourceAsStream("/fedkey/" + name)) {
      return Bytes.read(Objects.requireNonNull(in, name), Integer.MAX_VALUE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
