"""Converts the published cross-encoder, unchanged but for quantisation. Usage: reranker.py MODELS"""

import shutil
import sys
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModelForSequenceClassification

from quantise import write_onnx

NAME = "cross-encoder/ms-marco-TinyBERT-L2-v2"


class Reranker(torch.nn.Module):
    """One pair at a time, so nothing is padded and no mask is needed."""

    def __init__(self) -> None:
        super().__init__()
        model = AutoModelForSequenceClassification.from_pretrained(NAME, attn_implementation="eager")
        self.bert, self.head = model.bert, model.classifier

    def forward(self, input_ids: torch.Tensor, token_type_ids: torch.Tensor) -> torch.Tensor:
        states = self.bert.embeddings(input_ids=input_ids, token_type_ids=token_type_ids)
        for layer in self.bert.encoder.layer:
            states = layer(states)
        return self.head(self.bert.pooler(states))


if __name__ == "__main__":
    models = Path(sys.argv[1])
    write_onnx(Reranker().eval(), ["input_ids", "token_type_ids"], models / "reranker.onnx")
    shutil.copyfile(hf_hub_download(NAME, "tokenizer.json"), models / "reranker-tokenizer.json")
