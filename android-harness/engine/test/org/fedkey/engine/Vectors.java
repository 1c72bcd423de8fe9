package org.fedkey.engine;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.fedkey.engine.decoder.touch.Point;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;
import org.fedkey.engine.model.Bundle;
import org.fedkey.engine.text.Typed;
import org.junit.function.ThrowingRunnable;

/** What the Python engine answers. tests/android/vectors writes the folder at test time. */
public final class Vectors {
  public static final Bundle BASE = Bundle.installed();

  private Vectors() {}

  public static byte[] file(String name) {
    try {
      return Files.readAllBytes(Paths.get(System.getProperty("vectors"), name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Json json(String name) {
    return Json.parse(file(name + ".json"), name);
  }

  /** Returns a release of tests/android/vectors/release.py, as a phone would download it. */
  public static Bundle release(String name) throws IOException {
    Bundle release = BASE.release(json("releases").get(name).text(), Vectors::file);
    release.check();
    return release;
  }

  public static float[] floats(String name) {
    FloatBuffer raw = Bytes.littleEndian(file(name)).asFloatBuffer();
    float[] floats = new float[raw.remaining()];
    raw.get(floats);
    return floats;
  }

  public static List<Typed> typed(List<String> texts) {
    List<Typed> messages = new ArrayList<>();
    texts.forEach(text -> messages.add(new Typed(text)));
    return messages;
  }

  /** Reads a list of an x, a y and perhaps a time. Null stands for an unknown point. */
  public static Point point(Json point) {
    if (point.isNull()) {
      return null;
    }
    double[] numbers = point.items().stream().mapToDouble(Json::number).toArray();
    return new Point(numbers[0], numbers[1], numbers.length > 2 ? numbers[2] : 0);
  }

  public static List<Point> points(Json points) {
    return points.items().stream().map(Vectors::point).toList();
  }

  public static void assertSame(Json expected, Json found) {
    assertEquals(Bytes.text(expected.encode()), Bytes.text(found.encode()));
  }

  public static void assertRefused(String reason, ThrowingRunnable action) {
    String message = assertThrows(Malformed.class, action).getMessage();
    assertTrue(message, message.contains(reason));
  }
}
