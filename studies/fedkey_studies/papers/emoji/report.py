"""The emoji study's tables and plots."""

from typing import NamedTuple

from fedkey_models.inference.emoji_ranking import VARIETY
from fedkey_studies.output.result import Bars, Cell, Curves, Line, Result, Table

ALPHAS = [n / 10 for n in range(11)]  # in P(emoji | text) / P(emoji)^α
SCRATCH, PRETRAINED, NGRAMS = "CIFG", "Pretrained CIFG", "N-grams"
CENTRAL, FEDERATED = "central", "federated"
MAIN = f"{PRETRAINED}, {FEDERATED}"  # the model that is most like the keyboard's
GBOARD_TOP1 = {"Gboard, central": 23.9, "Gboard, federated": 25.6}
TWEETEVAL_F1 = {"LSTM": 24.7, "fastText": 25.8, "BERTweet": 33.4}


class EmojiScore(NamedTuple):
    chosen: int  # the index in ALPHAS of the α with the best macro-F1 on the validation tweets
    top1: list[float]  # for each α
    macro_f1: list[float]
    commonest: list[float]  # how often the commonest emoji is the answer
    trigger: list[float]  # the area under its ROC curve; offers at the end; offers earlier


def report(found: dict[str, EmojiScore]) -> Result:
    top1 = {name: score.top1[0] for name, score in found.items()}
    f1 = {name: score.macro_f1[score.chosen] for name, score in found.items()}
    goal = TWEETEVAL_F1["fastText"]
    reached = "; ".join(name for name in found if f1[name] >= goal) or "none"
    lead = top1[MAIN] - top1[f"{PRETRAINED}, {CENTRAL}"]

    return Result(
        title="Emoji prediction on TweetEval",
        tables=_tables(found),
        plots=[
            Bars.beside_published("Macro-F1 on TweetEval, with variety", "%", f1, TWEETEVAL_F1),
            Bars.beside_published(
                "Top-1: ours on TweetEval, Gboard's on its own logs", "%", top1, GBOARD_TOP1
            ),
            Curves(
                title="Variety: each emoji's chance is divided by its share to the power α",
                x_label="α",
                y_label="Macro-F1, %",
                lines=[
                    *(
                        Line(label=name, x=ALPHAS, y=score.macro_f1)
                        for name, score in found.items()
                    ),
                    Line.level("Published: fastText", goal, ALPHAS),
                ],
            ),
        ],
        notes=[
            f"Macro-F1 of {goal} or more: {reached}.",
            "The leak is a stray U+FE0F that gives two labels away. The published models could "
            "read that character. Of our models, only the one in the last row could.",
            f"With pretraining, federated top-1 differs from central by {lead:+.1f}. Gboard's was "
            "1.7 higher, on other text and 100 emoji.",
            f"Each α was chosen on the validation tweets. The keyboard's is {VARIETY}.",
        ],
    )


def _tables(found: dict[str, EmojiScore]) -> list[Table]:
    rows: list[list[Cell]] = [
        [name, score.top1[0], score.macro_f1[0], score.macro_f1[score.chosen], ALPHAS[score.chosen]]
        for name, score in found.items()
    ]
    rows += [[f"Published: {name}", score, None, None, None] for name, score in GBOARD_TOP1.items()]
    rows += [
        [f"Published: {name}", None, None, score, None] for name, score in TWEETEVAL_F1.items()
    ]
    variety = zip(
        ALPHAS, found[MAIN].top1, found[MAIN].macro_f1, found[MAIN].commonest, strict=True
    )
    return [
        Table(
            title="On the test tweets, %",
            columns=["", "Top-1", "Macro-F1", "With variety", "α"],
            rows=rows,
        ),
        Table(
            title="Triggering, %",
            columns=["", "AUC", "Offered at the end", "Offered earlier"],
            rows=[[name, *score.trigger] for name, score in found.items() if score.trigger],
        ),
        Table(
            title=f"Variety ({MAIN}), %",
            columns=["α", "Top-1", "Macro-F1", "Answers with the commonest emoji"],
            rows=[list(row) for row in variety][::2],
        ),
    ]
