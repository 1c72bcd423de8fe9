package org.fedkey.engine.model;

import java.nio.FloatBuffer;
import java.util.Arrays;
import org.fedkey.engine.graph.Tensor;
import org.fedkey.engine.io.Bytes;
import org.fedkey.engine.io.Json;
import org.fedkey.engine.io.Malformed;

/** A safetensors file, in which each tensor must have the shape that is asked for. */
final class TensorFile {
  private final byte[] data;
  private final Json header;
  private final int start;

  TensorFile(byte[] data) {
    long length = data.length < Long.BYTES ? -1 : Bytes.littleEndian(data).getLong();
    Malformed.unless(
        length >= 0 && length <= data.length - Long.BYTES,
        "a model file is not in safetensors format");
    this.data = data;
    start = Long.BYTES + (int) length;
    header = Json.parse(Arrays.copyOfRange(data, Long.BYTES, start), "a model file");
  }

  byte[] int8(String name, int... shape) {
    return raw(name, "I8", 1, shape);
  }

  byte[] float32(String name, int length) {
    return raw(name, "F32", Float.BYTES, length);
  }

  float[] floats(String name, int length) {
    FloatBuffer raw = Bytes.littleEndian(float32(name, length)).asFloatBuffer();
    float[] floats = new float[length];
    raw.get(floats);
    for (float value : floats) {
      Malformed.unless(Float.isFinite(value), "a model file holds a number that is not finite");
    }
    return floats;
  }

  private byte[] raw(String name, String type, int bytes, int... shape) {
    Json entry = header.get(name);
    int[] span = entry.get("data_offsets").wholes();
    Malformed.unless(
        entry.get("dtype").text().equals(type)
            && Arrays.equals(entry.get("shape").wholes(), shape)
            && span.length == 2
            && span[1] - span[0] == bytes * Tensor.size(shape, 0, shape.length)
            && span[1] <= data.length - start,
        "a model file does not have the shapes that its manifest states");
    return Arrays.copyOfRange(data, start + span[0], start + span[1]);
  }
}
