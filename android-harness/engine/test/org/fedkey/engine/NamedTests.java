package org.fedkey.engine;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/**
 * Runs the JUnit tests that pytest has selected: {@code NamedTests FOLDER CLASS.METHOD...}.
 *
 * <p>Each test leaves a file of its name in the folder, which holds its failures and is empty if it
 * passed. While a test runs there is also a file NAME.running, which shows where a JVM has died. A
 * failure outside any test goes to standard error. tests/android/junit.py reads the results.
 */
public final class NamedTests extends RunListener {
  private final Path folder;

  private NamedTests(Path folder) {
    this.folder = folder;
  }

  public static void main(String[] arguments) throws ClassNotFoundException {
    List<String> wanted = List.of(arguments).subList(1, arguments.length);
    Set<Class<?>> classes = new LinkedHashSet<>();
    for (String name : wanted) {
      String owner = name.substring(0, name.lastIndexOf('.'));
      classes.add(Class.forName(owner, false, NamedTests.class.getClassLoader()));
    }
    JUnitCore junit = new JUnitCore();
    junit.addListener(new NamedTests(Path.of(arguments[0])));
    Request request = Request.classes(classes.toArray(new Class<?>[0])).filterWith(only(wanted));
    int outside = 0;
    for (Failure failure : junit.run(request).getFailures()) {
      if (!wanted.contains(name(failure.getDescription()))) {
        System.err.println(failure.getTestHeader() + "\n" + failure.getTrace());
        outside++;
      }
    }
    System.exit(outside == 0 ? 0 : 1); // A test may have left threads running.
  }

  @Override
  public void testStarted(Description test) {
    append(name(test) + ".running", "");
  }

  @Override
  public void testFailure(Failure failure) {
    append(name(failure.getDescription()), failure.getTestHeader() + ": " + failure.getTrace());
  }

  @Override
  public void testAssumptionFailure(Failure failure) {
    testFailure(failure);
  }

  @Override
  public void testFinished(Description test) throws IOException {
    append(name(test), "");
    Files.delete(folder.resolve(name(test) + ".running"));
  }

  /** Returns CLASS.METHOD. All the runs of a parameterized test have the same name. */
  private static String name(Description test) {
    return test.getClassName() + "." + String.valueOf(test.getMethodName()).split("\\[")[0];
  }

  private static Filter only(List<String> wanted) {
    return new Filter() {
      @Override
      public boolean shouldRun(Description test) {
        return test.isSuite() || wanted.contains(name(test));
      }

      @Override
      public String describe() {
        return "the selected tests";
      }
    };
  }

  private void append(String file, String text) {
    try {
      // A message may hold half a surrogate pair, which getBytes replaces and writeString refuses.
      Files.write(folder.resolve(file), text.getBytes("UTF-8"), CREATE, APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
