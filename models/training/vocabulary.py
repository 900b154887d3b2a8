"""Gives the English encoder Chinese words, most of which it would read as unknown.

Each word takes the vectors of the English words that lie nearest to it in a multilingual model. Word vectors are
frozen in training, so what the reader learns from English carries over.
"""

import json
import re
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import AddedToken, Tokenizer
from torch import Tensor
from torch.nn import functional

BASE = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The commonest words, as many as fit in the package's 30 MB.
WORDS = 11_000
NEIGHBOURS = 6
# Low enough that a clear translation outweighs the other neighbours together.
TEMPERATURE = 0.04
# A short word past this place in the English vocabulary is mostly a word of another language.
COMMON_WORDS = 12_000
# Neighbours serve badly for punctuation and for the small words that carry a stance.
GLOSSES = {
    ",": "， 、 了 的 吧",
    ".": "。",
    "?": "？ 吗 嗎 呢",
    "!": "！",
    ":": "：",
    ";": "；",
    "(": "（",
    ")": "）",
    '"': "「 」",
    "not": "不 没 沒 没有 沒有 未 不是 不会 不會 不用 不要 别 別 不能 不可 尚未",
    "never": "禁止 不得 不可以 不再",
    "always": "一律 每次 总是 總是 都要",
    "must": "必须 必須 一定要",
    "failing": "不行",
    "wrong": "不对 不對 错 錯",
    "please": "请 請",
    "only": "只",
    "again": "又",
    "use": "用",
}
CHINESE = re.compile("[\u4e00-\u9fff]+")


def word_vectors(model: str) -> Tensor:
    with safe_open(hf_hub_download(model, "model.safetensors"), "pt") as file:
        vectors: Tensor = file.get_tensor("embeddings.word_embeddings.weight")
    return vectors


def vocabulary() -> tuple[Tokenizer, Tensor]:
    """The tokenizer, and a vector for each of its tokens."""
    config = json.loads(Path(hf_hub_download(BASE, "tokenizer.json")).read_text())
    known: dict[str, int] = config["model"]["vocab"]
    pieces = json.loads(Path(hf_hub_download(MULTILINGUAL, "tokenizer.json")).read_text())["model"]["vocab"]
    english = {
        index: known[piece[1:]]
        for index, (piece, _) in enumerate(pieces)
        if re.fullmatch("▁[a-z]+", piece) and piece[1:] in known and (len(piece) > 6 or known[piece[1:]] < COMMON_WORDS)
    }
    chinese = [index for index, (piece, _) in enumerate(pieces) if CHINESE.fullmatch(piece)]
    chinese = sorted(chinese, key=lambda index: -pieces[index][1])[:WORDS]
    words: list[str] = [pieces[index][0] for index in chinese]

    own, shared = word_vectors(BASE), word_vectors(MULTILINGUAL)
    # Centring each language removes what its words have in common, which is only the language.
    sources, targets = (functional.normalize(side - side.mean(0)) for side in (shared[chinese], shared[list(english)]))
    closeness, nearest = (sources @ targets.T).topk(NEIGHBOURS)
    neighbours = own[list(english.values())][nearest]
    blend = ((closeness / TEMPERATURE).softmax(1)[..., None] * neighbours).sum(1)
    vectors = functional.normalize(blend) * neighbours.norm(dim=2).mean(1, keepdim=True)

    glosses = {word: known[gloss] for gloss, group in GLOSSES.items() for word in group.split()}
    for word in [*words, *glosses]:
        known.setdefault(word, len(known))
    tokenizer = Tokenizer.from_str(json.dumps(config | {"padding": None, "truncation": None}))
    # The tokenizer splits Chinese into characters, except where it finds an added token.
    tokenizer.add_tokens([AddedToken(word, normalized=False) for word in [*words, *glosses] if len(word) > 1])
    table = torch.cat([own, own.new_zeros(len(known) - len(own), own.shape[1])])
    table[[known[word] for word in words]] = vectors
    table[[known[word] for word in glosses]] = own[list(glosses.values())]
    return tokenizer, table
