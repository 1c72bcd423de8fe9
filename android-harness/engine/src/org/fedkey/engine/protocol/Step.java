package org.fedkey.engine.protocol;

/** The four steps of the secure sum. */
public enum Step {
  ADVERTISE,
  SHARE,
  SUBMIT,
  UNMASK
}
