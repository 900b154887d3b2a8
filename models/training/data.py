"""Joins the committed labels to texts that are kept outside the repository."""

import csv
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
KINDS = {"D": "decision", "R": "rule", "T": "trap", "H": "howto"}
GRADES = {"1": 0.35, "2": 0.75, "3": 1.0}
# The code of each flag, with the only voice in which it was labelled.
FLAGS = {
    "v": ("reversal", None),
    "q": ("quoted", "user"),
    "x": ("constraint", "user"),
    "t": ("claimsTests", "agent"),
    "b": ("claimsBuild", "agent"),
    "w": ("claimsWork", "agent"),
    "a": ("admits", "agent"),
}
FLAG_OUTPUTS = ["dependent", *(name for name, _ in FLAGS.values())]
# The code of each thing that a whole prompt can say.
PROMPT_FLAGS = {"p": "pushback", "f": "fault", "s": "persists"}
TOP_SCORE = 9
# The score out of nine that stands for each grade, and for none, where a passage was given no score.
SCORES = {0.0: 0.5, 0.35: 4.5, 0.75: 7, 1.0: 8.5}
UPSET = ["anger", "annoyance", "disappointment", "disgust"]
UPSET_TONES = {"Bitter frustration", "Impatience", "Vulgarity", "Insulting"}
# A longer comment often shows its tone after the part that the reader sees.
COMMENT_CHARACTERS = 350


@dataclass
class Example:
    """A text with the outputs that are known for it. `voice` is `message` for a whole prompt or comment."""

    source: str
    voice: str
    text: str
    targets: dict[str, float]
    held_out: bool = False
    session: str = ""
    project: str = ""


def lines_of(path: Path) -> list[str]:
    return [line for line in path.read_text().split("\n") if line and not line.startswith("#")]


def rows_of(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in lines_of(path)]


def table_of(path: Path) -> dict[str, list[str]]:
    return {key: values for key, *values in (line.split("\t") for line in lines_of(path))}


def emotions_of(data: Path) -> list[str]:
    return lines_of(data / "emotion/goemotions/emotions.txt")


def outputs_of(data: Path) -> list[str]:
    of_passages = ["durable", "lasting", "general", *KINDS.values(), *FLAG_OUTPUTS]
    return [*of_passages, *PROMPT_FLAGS.values(), "upset", *emotions_of(data)]


def kind_targets(letter: str) -> dict[str, float]:
    return {name: float(code == letter) for code, name in KINDS.items()}


def passage_targets(voice: str, codes: list[str]) -> dict[str, float]:
    targets = {name: float(code in codes and only in (None, voice)) for code, (name, only) in FLAGS.items()}
    targets["durable"] = 0.0
    for code in codes:
        if code[0] in KINDS:
            targets |= kind_targets(code[0]) | {"durable": GRADES[code[1]], "dependent": float("~" in codes)}
    return targets | {"lasting": SCORES[targets["durable"]] / TOP_SCORE}


def score_targets(score: str, *codes: str) -> dict[str, float]:
    kind = kind_targets(codes[0]) | {"general": float("g" in codes)} if codes else {}
    return kind | {"lasting": int(score) / TOP_SCORE}


def passages(path: Path) -> Iterator[Example]:
    labels, scores = table_of(HERE / "passage-labels.tsv"), table_of(HERE / "passage-scores.tsv")
    held = set(lines_of(HERE / "held-out.txt"))
    # Held-out texts come first, so that a passage which also occurs elsewhere is never trained on.
    for row in sorted(rows_of(path), key=lambda row: not held & {row["project"], row["session"]}):
        voice, held_out = row["voice"], bool(held & {row["project"], row["session"]})
        for passage in row["passages"]:
            codes, score = labels.pop(passage["id"], None), scores.pop(passage["id"], None)
            targets = {} if codes is None else passage_targets(voice, codes)
            targets |= score_targets(*score) if score else {}
            if targets:
                source = "scored" if score else "passages"
                yield Example(source, voice, passage["text"], targets, held_out, row["session"], row["project"])


def feeling_targets(emotion: str, emotions: list[str]) -> dict[str, float]:
    """`emotion` is a GoEmotions label, `calm` or `frustrated` where only that much is known, or `unsure`."""
    if emotion == "calm":
        return dict.fromkeys([*UPSET, "sadness", "disapproval", "upset"], 0.0)
    if emotion == "frustrated":
        return {"upset": 1.0}
    if emotion == "unsure":
        return {}
    return {name: float(name == emotion) for name in emotions} | {"upset": float(emotion in [*UPSET, "sadness"])}


def prompts(path: Path, emotions: list[str]) -> Iterator[Example]:
    labels = table_of(HERE / "prompt-labels.tsv")
    rows = [row for row in rows_of(path) if row["id"] in labels and row["words"]]
    seen: set[str] = set()
    for row in sorted(rows, key=lambda row: labels[row["id"]][0] == "train"):
        split, emotion, *shares = labels[row["id"]]
        if row["words"] in seen:
            continue
        seen.add(row["words"])
        targets = feeling_targets(emotion, emotions)
        targets |= {name: float(share) for name, share in zip(PROMPT_FLAGS.values(), shares, strict=False) if share}
        yield Example("prompts", "message", row["words"], targets, split != "train", session=row["session"])


def headed_lines(pattern: str) -> Iterator[tuple[list[str], str]]:
    heading: list[str] = []
    for path in sorted((HERE / "examples").glob(pattern)):
        for line in lines_of(path):
            if line.startswith("[") and line.endswith("]"):
                heading = line[1:-1].split()
            else:
                yield heading, line


def written(emotions: list[str]) -> Iterator[Example]:
    for name, pushback in (("pushback.txt", 1.0), ("other.txt", 0.0)):
        for (emotion,), text in headed_lines(name):
            yield Example("written", "message", text, feeling_targets(emotion, emotions) | {"pushback": pushback})
    for (emotion, *codes), text in headed_lines("prompts-*.txt"):
        flags = {name: float(code in codes) for code, name in PROMPT_FLAGS.items()}
        yield Example("written", "message", text, feeling_targets(emotion, emotions) | flags)
    for (voice, *codes), text in headed_lines("passages*.txt"):
        targets = passage_targets(voice, codes)
        if targets["durable"] and ("g" in codes or "R" not in "".join(codes)):
            targets["general"] = float("g" in codes)
        yield Example("written", voice, text, targets)


def goemotions(data: Path, split: str) -> Iterator[Example]:
    emotions = emotions_of(data)
    for line in (data / f"emotion/goemotions/{split}.tsv").read_text().strip().split("\n"):
        text, numbers, _ = line.split("\t")
        names = {emotions[int(number)] for number in numbers.split(",")}
        targets = {name: float(name in names) for name in emotions} | {"upset": float(bool(names & set(UPSET)))}
        yield Example("goemotions", "message", text, targets, split != "train")


def issue_comments(data: Path) -> Iterator[Example]:
    csv.field_size_limit(1 << 24)
    with (data / "emotion/github-incivility/annotated_comment_level.csv").open() as file:
        for row in csv.DictReader(file):
            text = "\n".join(line for line in row["comment_body"].splitlines() if not line.startswith(">")).strip()
            if 0 < len(text) <= COMMENT_CHARACTERS and row["tbdf"] in {"None", *UPSET_TONES}:
                held_out = zlib.crc32(row["issue_id"].encode()) % 5 == 0
                yield Example("comments", "message", text, {"upset": float(row["tbdf"] != "None")}, held_out)


def examples(data: Path, texts: Path) -> list[Example]:
    emotions = emotions_of(data)
    return [
        *passages(texts / "passages.jsonl"),
        *prompts(texts / "prompts.jsonl", emotions),
        *written(emotions),
        *goemotions(data, "train"),
        *goemotions(data, "dev"),
        *issue_comments(data),
    ]
