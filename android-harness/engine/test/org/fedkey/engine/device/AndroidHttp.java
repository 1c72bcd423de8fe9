package org.fedkey.engine.device;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLStreamHandler;

/** Loads Android 8's own HttpURLConnection, which is a fork of OkHttp, into this JVM. */
final class AndroidHttp extends URLClassLoader {
  // Android has a System.arraycopy for bytes, where the JDK has only the general one.
  private static final String FOR_BYTES = constant("([BI[BII)V");
  private static final String GENERAL = constant("(Ljava/lang/Object;ILjava/lang/Object;II)V");

  private AndroidHttp(File jar) throws IOException {
    super(new URL[] {jar.toURI().toURL()});
  }

  static URLStreamHandler handler() throws IOException, ReflectiveOperationException {
    File[] jars = new File("build/lib").listFiles((in, name) -> name.startsWith("android-all-8"));
    Class<?> handler = new AndroidHttp(jars[0]).loadClass("com.android.okhttp.HttpHandler");
    return (URLStreamHandler) handler.getConstructor().newInstance();
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (!name.startsWith("com.android.okhttp.okio.")) {
      return super.findClass(name);
    }
    try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
      String original = new String(in.readAllBytes(), ISO_8859_1);
      byte[] code = original.replace(FOR_BYTES, GENERAL).getBytes(ISO_8859_1);
      return defineClass(name, code, 0, code.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  /** Returns a short text as a class file holds it, after two bytes of length. */
  private static String constant(String text) {
    return "\0" + (char) text.length() + text;
  }
}
