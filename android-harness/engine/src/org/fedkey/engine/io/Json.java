package org.fedkey.engine.io;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;
import org.json.JSONTokener;

/** A JSON value, read strictly: a field of another type or form is {@link Malformed}. */
public final class Json {
  private final String name;
  private final Object value;

  private Json(String name, Object value) {
    this.name = name;
    this.value = value;
  }

  public static Json parse(byte[] data, String what) {
    try {
      return new Json(what, new JSONTokener(Bytes.text(data)).nextValue());
    } catch (JSONException | NumberFormatException | StackOverflowError e) {
      // The cause is left out, because its message would quote the input.
      throw new Malformed(what + " is not JSON");
    }
  }

  /**
   * Builds an object from alternating names and values. A value may be a map, a collection or a
   * Json.
   */
  public static Json object(Object... fields) {
    Map<Object, Object> map = new HashMap<>();
    for (int n = 0; n < fields.length; n += 2) {
      map.put(fields[n], fields[n + 1]);
    }
    return parse(Bytes.of(write(map)), "a message");
  }

  /** Returns the JSON as UTF-8, with sorted keys and no white space. */
  public byte[] encode() {
    return Bytes.of(write(value));
  }

  public byte[] digest() {
    return Bytes.sha256(encode());
  }

  public Json get(String field) {
    return new Json(name + ": " + field, as(JSONObject.class).opt(field));
  }

  public boolean isNull() {
    return value == null || value == JSONObject.NULL;
  }

  /** Returns this object, or throws {@link Malformed} unless it has exactly these fields. */
  public Json with(String... fields) {
    return require(fields().keySet().equals(new HashSet<>(Arrays.asList(fields))));
  }

  public Map<String, Json> fields() {
    Map<String, Json> fields = new TreeMap<>();
    for (Iterator<?> names = as(JSONObject.class).keys(); names.hasNext(); ) {
      String field = (String) names.next();
      fields.put(field, new Json(name, ((JSONObject) value).opt(field)));
    }
    return fields;
  }

  public List<Json> items() {
    JSONArray array = as(JSONArray.class);
    List<Json> items = new ArrayList<>();
    for (int n = 0; n < array.length(); n++) {
      items.add(new Json(name, array.opt(n)));
    }
    return items;
  }

  public String text() {
    return as(String.class);
  }

  public String text(String pattern) {
    return require(text().matches(pattern)).text();
  }

  public String hex(int bytes) {
    return text("[0-9a-f]{" + 2 * bytes + "}");
  }

  public List<String> texts() {
    List<String> texts = new ArrayList<>();
    for (Json item : items()) {
      texts.add(item.text());
    }
    return texts;
  }

  public boolean flag() {
    return as(Boolean.class);
  }

  public double number() {
    return as(Number.class).doubleValue();
  }

  /** Returns this value as an integer that is not negative. */
  public int whole() {
    return require(as(Integer.class) >= 0).as(Integer.class);
  }

  public int[] wholes() {
    return items().stream().mapToInt(Json::whole).toArray();
  }

  public float[] floats() {
    List<Json> items = items();
    float[] floats = new float[items.size()];
    for (int n = 0; n < floats.length; n++) {
      floats[n] = (float) items.get(n).number();
    }
    return floats;
  }

  public Json require(boolean holds) {
    if (!holds) {
      throw new Malformed(name + " is malformed");
    }
    return this;
  }

  private <T> T as(Class<T> type) {
    return type.cast(require(type.isInstance(value)).value);
  }

  private static String write(Object value) {
    List<String> parts = new ArrayList<>();
    if (value instanceof Json) {
      return write(((Json) value).value);
    } else if (value instanceof JSONObject) {
      return write(new Json("", value).fields());
    } else if (value instanceof JSONArray) {
      return write(new Json("", value).items());
    } else if (value instanceof Map) {
      for (Map.Entry<?, ?> field : new TreeMap<Object, Object>((Map<?, ?>) value).entrySet()) {
        parts.add(write(field.getKey().toString()) + ":" + write(field.getValue()));
      }
      return "{" + String.join(",", parts) + "}";
    } else if (value instanceof Collection) {
      for (Object item : (Collection<?>) value) {
        parts.add(write(item));
      }
      return "[" + String.join(",", parts) + "]";
    }
    return value instanceof String ? JSONObject.quote((String) value) : String.valueOf(value);
  }
}
