package org.fedkey.engine.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/**
 * The files that the build takes from the Python engine: data tables and the base bundle. They come
 * with the installed program, and no download changes them.
 */
public final class Resources {
  private Resources() {}

  public static byte[] read(String name) {
    try (InputStream in = Resources.class.getResourceAsStream("/fedkey/" + name)) {
      // No stop may end this. Classes read resources as they load, and get no second try.
      return new Stop()
          .govern(() -> Bytes.read(Objects.requireNonNull(in, name), Integer.MAX_VALUE));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
