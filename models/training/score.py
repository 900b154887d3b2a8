"""Scores the exported reader on what it was not trained on. Arguments as for export.py."""

import argparse
import zlib
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, f1_score, precision_recall_curve
from tokenizers import Tokenizer

from data import FLAG_OUTPUTS, GRADES, KINDS, PROMPT_FLAGS, Example, emotions_of, examples, goemotions, outputs_of
from network import encode

Numbers: TypeAlias = NDArray[np.float32]
# Calling a calm user upset leads to nagging. This leaves a margin below one in a hundred.
CALM_READ_AS_UPSET = 0.005
# With few positives the very best threshold is luck, so take the middle of those nearly as good.
NEARLY_BEST = 0.96
DISPUTED = 0.5


def is_known(row: Example, source: str, name: str) -> bool:
    is_own = row.source == source or (row.source, source) == ("scored", "passages")
    return is_own and row.targets.get(name, DISPUTED) != DISPUTED


def column(rows: list[Example], logits: Numbers, source: str, name: str) -> tuple[Numbers, Numbers]:
    """The targets and logits of one output, over a source's examples for which it is known and not in dispute."""
    known = [index for index, row in enumerate(rows) if is_known(row, source, name)]
    if source == "prompts":
        return np.array([round(rows[index].targets[name]) for index in known], np.float32), logits[known]
    return np.array([rows[index].targets[name] for index in known], np.float32), logits[known]


def best_threshold(truth: Numbers, logits: Numbers) -> float:
    precision, recall, thresholds = precision_recall_curve(truth, logits)
    f1 = (2 * precision * recall / (precision + recall + 1e-9))[:-1]
    good = thresholds[f1 >= NEARLY_BEST * f1.max()]
    return float(good.min() + good.max()) / 2 - 1e-3


def upset_threshold(truth: Numbers, logits: Numbers) -> float:
    return float(np.quantile(logits[truth == 0], 1 - CALM_READ_AS_UPSET))


def report_flag(name: str, truth: Numbers, logits: Numbers) -> None:
    print(
        f"{name}: {int(truth.sum())} of {len(truth)}, found {int(truth[logits > 0].sum())}, "
        f"false {int((logits[truth == 0] > 0).sum())}, F1 {f1_score(truth, logits > 0):.2f}, "
        f"AP {average_precision_score(truth, logits):.2f}"
    )


def report_durable(name: str, grades: Numbers, logits: Numbers) -> None:
    ranked, durable = grades[np.argsort(-logits)], grades >= GRADES["2"]
    print(
        f"{name}: {durable.sum()} of {len(grades)} at grade 2 or 3, AP {average_precision_score(durable, logits):.3f}"
    )
    for percent in (1, 2, 5):
        top = ranked[: len(ranked) * percent // 100]
        print(f"  top {percent}% ({len(top)}): {(top >= GRADES['2']).sum()} at grade 2 or 3, {(top > 0).sum()} at any")


def report_pushback(rows: list[Example], logits: Numbers) -> None:
    """Each half of the sessions is judged at the other half's threshold."""
    truth, scores = column(rows, logits, "prompts", "pushback")
    half = np.array([zlib.crc32(row.session.encode()) % 2 == 0 for row in rows if is_known(row, "prompts", "pushback")])
    thresholds = np.where(half, best_threshold(truth[~half], scores[~half]), best_threshold(truth[half], scores[half]))
    report_flag("pushback, with thresholds from other sessions", truth, scores - thresholds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("data", "texts", "out"):
        parser.add_argument(folder, type=Path)
    options = parser.parse_args()
    rows = [row for row in examples(options.data, options.texts) if row.held_out and row.source != "goemotions"]
    rows += goemotions(options.data, "test")
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(options.out / "reader.onnx", settings)
    tokens = encode(Tokenizer.from_file(str(options.out / "reader-tokenizer.json")), rows)
    table = np.concatenate([session.run(None, {"input_ids": [ids]})[0] for ids in tokens])
    logits = dict(zip(outputs_of(options.data), table.T, strict=True))

    report_durable("durable", *column(rows, logits["durable"], "passages", "durable"))
    for voice in ("user", "agent", "record"):
        said = [index for index, row in enumerate(rows) if row.voice == voice]
        report_durable(voice, *column([rows[index] for index in said], logits["durable"][said], "passages", "durable"))
    for name in ("durable", "lasting"):
        scores, guessed = column(rows, logits[name], "scored", "lasting")
        report_durable(f"{name} in scored passages", scores > DISPUTED, guessed)
    kinds, guesses = zip(*(column(rows, logits[name], "passages", name) for name in KINDS.values()), strict=True)
    print(f"kind: right for {(np.argmax(kinds, 0) == np.argmax(guesses, 0)).sum()} of {len(kinds[0])}")
    flags = [("passages", name) for name in FLAG_OUTPUTS]
    flags += [("prompts", name) for name in (*PROMPT_FLAGS.values(), "upset")]
    for source, name in [*flags, ("scored", "general"), ("comments", "upset")]:
        report_flag(f"{name} in {source}", *column(rows, logits[name], source, name))
    report_pushback(rows, logits["pushback"])
    feelings = [column(rows, logits[name], "goemotions", name) for name in emotions_of(options.data)]
    print(f"GoEmotions macro F1: {np.mean([f1_score(truth, scores > 0) for truth, scores in feelings]):.3f}")


if __name__ == "__main__":
    main()
