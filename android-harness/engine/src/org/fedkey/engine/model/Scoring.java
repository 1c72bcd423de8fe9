package org.fedkey.engine.model;

/** Scores a bundle's suggestions against what was typed next, as the gate counts them. */
public final class Scoring {
  private Scoring() {}

  /** Returns the number of predictions in the message that the task's model is scored on. */
  public static int questions(Task task, String message) {
    return task.countQuestions(message);
  }

  /** Returns for each of the task's questions whether its answer was among the suggestions. */
  public static boolean[] hits(Bundle bundle, Task task, String message) {
    return task.hits(bundle, message);
  }
}
