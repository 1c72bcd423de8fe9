package org.fedkey.engine.model;

import org.fedkey.engine.text.Letters;

/** What a model predicts. */
public enum Task {
  WORD,
  EMOJI;

  /** As in messages and file names. */
  @Override
  public String toString() {
    return Letters.lower(name());
  }

  public String weightsFile() {
    return this + ".weights.safetensors";
  }

  String stepsFile() {
    return this + ".steps.safetensors";
  }

  String inferenceGraph() {
    return this + ".onnx";
  }

  String trainingGraph() {
    return this + ".training.onnx";
  }
}
