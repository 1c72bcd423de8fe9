"""What the aggregator and the clients of the LSTM study agree on. Neither imports the other."""

import numpy as np

from fedkey_models.format.layout import Floats, Task

TASK, CLIENTS = Task.WORD, 3  # both ends accept a secure sum of this few devices


def weights_in(file: bytes) -> Floats:
    return np.frombuffer(file, np.float32).copy()
