package org.fedkey.app;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.codehaus.mojo.animal_sniffer.SignatureChecker;
import org.codehaus.mojo.animal_sniffer.logging.PrintWriterLogger;
import org.junit.Test;

/**
 * Every class, method and field that the dex's input takes from the platform is public in API 26.
 */
public class ApiLevelTest {
  @Test
  public void theAppUsesNothingThatApi26Lacks() throws IOException {
    assertEquals("", missingFrom("build/shrunk.jar"));
  }

  @Test
  public void theCheckNoticesNewerJava() throws IOException {
    assertTrue(missingFrom("build/engine-tests.jar").contains("Stream.toList"));
  }

  @Test
  public void everyShrunkClassOfTheEnginePassesTheVerifier() throws Exception {
    try (ZipFile jar = new ZipFile("build/shrunk.jar")) {
      for (String file : jar.stream().map(ZipEntry::getName).toList()) {
        if (file.startsWith("org/fedkey/engine/") && file.endsWith(".class")) {
          String name = file.replace(".class", "").replace('/', '.');
          // To list its methods links the class, which throws a VerifyError if it is invalid.
          assertNotNull(Class.forName(name, false, getClass().getClassLoader()).getMethods());
        }
      }
    }
  }

  private static String missingFrom(String jar) throws IOException {
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    try (InputStream api =
        new FileInputStream("build/lib/android-api-level-26-8.0.0_r2.signature")) {
      // The dex itself is searched for these.
      Set<String> inside = Set.of("org.fedkey.*", "org.bouncycastle.*");
      var logger = new PrintWriterLogger(new PrintStream(log));
      var checker = new SignatureChecker(api, inside, logger);
      checker.setSourcePath(List.of());
      checker.process(new File(jar));
    }
    return log.toString();
  }
}
