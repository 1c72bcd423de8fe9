"""Results for the terminal."""

from typing import TYPE_CHECKING

from fedkey.terminal.table import print_table
from fedkey_sim.fedmask import wording as fedmask
from fedkey_sim.report.metrics import Metrics
from fedkey_sim.report.sweep_metrics import Sweep
from fedkey_sim.report.wording import (
    caveats,
    conditions,
    gain,
    log_caveats,
    megabytes,
    new_words,
    percent,
    privacy,
    scored_on,
    spread,
    sweep_caveats,
    word_list,
)
from fedkey_sim.scoring.comparison import (
    MIN_WORDS_FOR_SPREAD,
    Comparison,
    ModelScores,
)
from fedkey_sim.scoring.evaluation import Evaluation
from fedkey_sim.scoring.typist import RETYPED_EVERY

if TYPE_CHECKING:
    from fedkey_bench.peers.pairing import Ratio
    from fedkey_export.phones.phone_files import Export


def print_simulation(metrics: Metrics) -> None:
    rows, notes = [], []
    for task, after in metrics.after.accuracies.items():
        if after and (before := metrics.before.accuracies[task]):
            rows.append([task.spec.title, percent(before.top3), percent(after.top3), gain(after)])
            notes.append(f"{task.spec.title}: {scored_on(task, after, metrics.held_out)}.")
    if commonest := metrics.after.emoji_always_commonest:
        notes.append(f"Always guessing their three commonest emoji gets {percent(commonest[1])}.")
    print_table(["Top-3", "Before", "After", "Change"], rows)
    print("\n".join(notes or ["Not scored: no user has five messages with a word."]))
    examples = [
        [
            f"{example.prompt}▏",
            *(" ".join(s.words + s.emoji) for s in (example.before, example.after)),
        ]
        for example in metrics.examples
    ]
    print_table(["Typed", "Before", "After"], examples)
    print(word_list(metrics.fit))
    print(new_words(metrics))
    if (run := metrics.tasks[metrics.main_task]).traffic.devices:
        upload, floats = megabytes(run.upload), megabytes(run.float_upload)
        print(f"A device uploads {upload} in a round; the whole model in float32 is {floats}.")
    for warning in conditions(metrics) + log_caveats(metrics.synthetic_users, metrics.fit):
        print(warning)
    for line in caveats(metrics):
        print(line)
    if metrics.settings.epsilon:
        print(privacy(metrics))
    if metrics.fedmask:
        print()
        print_table(fedmask.COLUMNS, fedmask.rows(metrics.fedmask))
        print("\n".join(fedmask.notes(metrics.fedmask)))


def print_sweep(sweep: Sweep) -> None:
    for task in sweep.first.after.accuracies:
        rows = [
            [
                name,
                percent(variant.scores[task].top3),
                spread(variant.scores[task], len(variant.runs)),
                f"{perplexity:.4g}" if (perplexity := variant.perplexity(task)) else "",
                megabytes(upload) if (upload := variant.upload(task)) else "",
            ]
            for name, variant in sweep.variants.items()
            if task in variant.scores
        ]
        print_table([task.spec.title, "Top-3", "Gain in points", "Perplexity", "Upload"], rows)
    if len(sweep.runs) > len(sweep.variants):
        print("Means over the seeds, with the least and the greatest gain.")
    for line in sweep_caveats(sweep):
        print(line)


def print_export(result: "Export") -> None:
    rows = [
        [
            file.file,
            megabytes(file.bytes),
            f"{file.token_ms:.2f} ms",
            *(f"{x:.2%}" if x is not None else "n/a" for x in (file.top3, file.float_top3)),
            percent(file.agreement),
        ]
        for file in result.files
    ]
    print_table(["File", "Size", "A token", "Top-3", "In float", "Same first guess"], rows)
    asked = {file.task: file.questions for file in result.files}
    *others, last = (f"{count:,} {task.spec.question_name}" for task, count in asked.items())
    print(f"Scored on {', '.join(others)} and {last}, each file in its own runtime.")


def print_evaluation(result: Evaluation) -> None:
    found = {task: accuracy for task, accuracy in result.accuracies.items() if accuracy}
    rows = [
        [
            task.spec.title,
            percent(a.top1),
            percent(a.top3),
            " to ".join(map(percent, a.top3_interval or [None])),
        ]
        for task, a in found.items()
    ]
    if result.emoji_always_commonest:
        rows.append(["Always the commonest emoji", *map(percent, result.emoji_always_commonest)])
    print_table(["", "Top-1", "Top-3", "95% interval of top-3"], rows)
    for task, accuracy in found.items():
        print(f"{task.spec.title}: {scored_on(task, accuracy, result.held_out)}.")
    for warning in log_caveats(result.synthetic_users, result.fit):
        print(warning)
    print(
        f"Emoji are offered at {percent(result.emoji_offered_where_typed)} of the places where "
        f"one was typed,\nand at {percent(result.emoji_offered_where_none)} of the places in "
        "messages that had none."
    )
    columns = [
        [
            f"{s.questions:,}",
            f"{percent(s.top1)}, {percent(s.top3)}",
            ", ".join(map(percent, s.always_commonest)),
            f"{percent(s.macro_f1)} of {s.classes} emoji",
            percent(s.offered_where_typed),
            percent(s.offered_where_none),
        ]
        for s in result.emoji_sets.values()
    ]
    labels = ["Messages", "Top-1, top-3", "Always the commonest", "Macro-F1"]
    labels += ["Offered where typed", "Offered where none was"]
    if columns:
        rows = [list(row) for row in zip(labels, *columns, strict=True)]
        print_table(["First emoji", *result.emoji_sets], rows)
    if result.comparison:
        _print_comparison(result.comparison)


def _print_comparison(comparison: Comparison) -> None:
    def column(m: ModelScores) -> dict[str, str]:
        return {
            "Next word, top-1": percent(m.word.top1 if m.word else None),
            "Next word, top-3": percent(m.word.top3 if m.word else None),
            **{
                f"  {name} percentile of users": percent(m.spread and m.spread[n])
                for n, name in enumerate(("10th", "50th", "90th"))
            },
            "  users who lose over 1 point": percent(m.losing_users),
            "Keystrokes saved": percent(m.keystrokes_saved),
            "After a slip: meant word first": percent(m.corrected_first),
            "  put right on space": percent(m.autocorrected),
            "  put wrong on space": percent(m.miscorrected),
            "As typed: replaced on space": percent(m.replaced_as_typed),
            "Emoji, top-1": percent(m.emoji.top1 if m.emoji else None),
            "Emoji, top-3": percent(m.emoji.top3 if m.emoji else None),
        }

    columns = [column(scores) for scores in comparison.models.values()]
    rows = [[label, *(found[label] for found in columns)] for label in columns[0]]
    print_table(["Each message alone", "Base", "Local only", "Global", "Personal"], rows)
    personal = comparison.models["personal"]
    for name, found in (*comparison.parts.items(), ("whole personal model", personal.word)):
        if found:
            print(f"Top-3 over the global model, with the {name}: {gain(found)}.")
    print(
        f"The spread is over the {comparison.users_in_spread} users with {MIN_WORDS_FOR_SPREAD} "
        f"scored words or more. {comparison.masks_kept} users kept their mask.\n"
        f"Keystrokes and {personal.slips:,} slips are on one scored message in {RETYPED_EVERY}."
    )
    replayed = comparison.replay.values()
    rows = [
        ["Next word, top-1", *(percent(m.word.top1 if m.word else None) for m in replayed)],
        ["Next word, top-3", *(percent(m.word.top3 if m.word else None) for m in replayed)],
        ["Keystrokes saved", *(percent(m.keystrokes_saved) for m in replayed)],
    ]
    print_table(["As the person types", "Global", "Personal"], rows)
    print("Earlier messages are the context, and the personal model learns each once it is scored.")


def print_ratios(ratios: list["Ratio"]) -> None:
    rows = [
        [
            ratio.cost,
            ratio.peer,
            *(f"{_figure(cost)} {ratio.unit}" for cost in (ratio.ours, ratio.theirs)),
            f"{_figure(ratio.median)} ({_figure(ratio.lowest)} to {_figure(ratio.highest)})",
        ]
        for ratio in ratios
    ]
    print_table(["", "Peer", "Ours", "Theirs", "Theirs / ours"], rows)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.{2 if value < 1 else 3}g}"
