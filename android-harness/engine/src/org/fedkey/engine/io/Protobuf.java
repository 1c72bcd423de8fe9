package org.fedkey.engine.io;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A protocol buffer's fields, by number: all that ONNX and SentencePiece files need. */
public final class Protobuf {
  private static final int VARINT = 0;
  private static final int FIXED_64 = 1;
  private static final int BYTES = 2;
  private static final int FIXED_32 = 5;

  private final Map<Integer, List<Object>> fields = new HashMap<>();

  public Protobuf(byte[] data) {
    ByteBuffer in = Bytes.littleEndian(data);
    try {
      while (in.hasRemaining()) {
        long tag = varint(in);
        fields.computeIfAbsent((int) (tag >> 3), n -> new ArrayList<>()).add(value(in, tag & 7));
      }
    } catch (BufferUnderflowException e) {
      throw new Malformed("a model file is cut short");
    }
  }

  public <T> List<T> all(int field, Class<T> type) {
    List<T> values = new ArrayList<>();
    for (Object value : fields.getOrDefault(field, Collections.emptyList())) {
      Malformed.unless(type.isInstance(value), "a model file has a field of the wrong type");
      values.add(type.cast(value));
    }
    return values;
  }

  public <T> T last(int field, Class<T> type, T otherwise) {
    List<T> values = all(field, type);
    return values.isEmpty() ? otherwise : values.get(values.size() - 1);
  }

  public String text(int field) {
    return Bytes.text(last(field, byte[].class, new byte[0]));
  }

  public List<String> texts(int field) {
    List<String> texts = new ArrayList<>();
    all(field, byte[].class).forEach(data -> texts.add(Bytes.text(data)));
    return texts;
  }

  public List<Protobuf> messages(int field) {
    List<Protobuf> messages = new ArrayList<>();
    all(field, byte[].class).forEach(data -> messages.add(new Protobuf(data)));
    return messages;
  }

  /**
   * Returns a field's message. If the field is repeated, its parts are merged, as protobuf does.
   */
  public Protobuf message(int field) {
    return new Protobuf(Bytes.join(all(field, byte[].class).toArray(new byte[0][])));
  }

  public static byte[] field(int number, int value) {
    return Bytes.join(varint(number << 3 | VARINT), varint(value));
  }

  public static byte[] field(int number, byte[] data) {
    return Bytes.join(varint(number << 3 | BYTES), varint(data.length), data);
  }

  private static Object value(ByteBuffer in, long kind) {
    if (kind == VARINT) {
      return varint(in);
    } else if (kind == FIXED_32) {
      return in.getFloat();
    } else if (kind == FIXED_64) {
      return in.getDouble();
    }
    long length = kind == BYTES ? varint(in) : -1;
    Malformed.unless(length >= 0 && length <= in.remaining(), "a model file is damaged");
    byte[] data = new byte[(int) length];
    in.get(data);
    return data;
  }

  private static long varint(ByteBuffer in) {
    long value = 0;
    for (int shift = 0, next = -1; next < 0; shift += 7) {
      next = in.get();
      value |= (next & 127L) << shift;
    }
    return value;
  }

  private static byte[] varint(int value) {
    byte[] low = {(byte) (value < 128 ? value : value | 128)};
    return value < 128 ? low : Bytes.join(low, varint(value >> 7));
  }
}
