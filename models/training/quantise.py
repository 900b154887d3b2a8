"""Writes a network as the int8 ONNX file that Waymark runs."""

import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic


def write_onnx(model: torch.nn.Module, inputs: list[str], path: Path) -> None:
    """Each input is one row of token numbers, of any length."""
    with tempfile.TemporaryDirectory() as scratch:
        full = Path(scratch) / path.name
        torch.onnx.export(
            model,
            tuple(torch.tensor([[0, 0, 1, 1]]) for _ in inputs),
            full,
            input_names=inputs,
            output_names=["logits"],
            dynamic_axes={name: {1: "tokens"} for name in inputs},
            opset_version=17,
            dynamo=False,
        )
        # Seven bits a weight: with eight, sums overflow on x64 processors that lack VNNI.
        quantize_dynamic(
            full,
            path,
            ["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            nodes_to_exclude=["/head/Gemm", "/head/Gemm_MatMul"],
        )
