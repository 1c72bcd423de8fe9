package org.fedkey.engine;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

/** Tests that go wrong on purpose, to check that pytest reports each outcome under its own name. */
public class KnownOutcomes {
  @Test
  public void passes() {
    assertEquals(2, 1 + 1);
  }

  @Test
  public void fails() {
    assertEquals("the sum", 3, 1 + 1);
  }

  @Test
  public void endsTheJvm() {
    System.out.println("the last words");
    System.exit(0);
  }
}
