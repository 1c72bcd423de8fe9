"""Federate a text classifier of your own, and compare it with local and central training.

    python examples/own_classifier.py messages.jsonl

Each line of the file is {"user": ..., "text": ..., "label": ...}. It needs the `studies` extra.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from torch import nn

from fedkey_protocol.rule_name import RuleName
from fedkey_studies.bag import Bag, hashed
from fedkey_studies.federation import Federation, alone, central
from fedkey_studies.learner import Learner, Training
from fedkey_studies.metrics import accuracy
from fedkey_studies.task import Task, pooled


def compare(path: Path, rounds: int = 30) -> dict[str, float]:
    with path.open(encoding="utf-8-sig") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    labels = sorted({row["label"] for row in rows})
    by_user = defaultdict(list)
    for row in rows:
        by_user[row["user"]].append((row["text"], labels.index(row["label"])))
    users = [hashed(own) for own in by_user.values()]
    held_out = pooled(users[::5])
    del users[::5]

    # Any torch module, loss and metric will do.
    task = Task(lambda: Bag(len(labels)), nn.functional.cross_entropy, accuracy, users)
    learner, how = Learner(task), Training(rate=0.5, epochs=2)
    federation = Federation(learner, RuleName.FEDAVG, rounds, cohort_size=20, training=how)
    return {
        "alone": fmean(learner.score(weights, held_out) for weights in alone(learner, how)),
        "federated": learner.score(federation.run(), held_out),
        "central": learner.score(central(learner, how), held_out),
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for way, score in compare(Path(sys.argv[1])).items():
        print(f"{way:10}{score:5.1f}%")
