package org.fedkey.engine.decoder;

/** A word that lost to the one entered, and that the next word may yet favour. */
public final class Rival {
  public final String entered;
  public final String other;

  /** The odds for the other word. It replaces the one entered if they rise to 1. */
  final double odds;

  Rival(String entered, String other, double odds) {
    this.entered = entered;
    this.other = other;
    this.odds = odds;
  }
}
