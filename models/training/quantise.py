"""Writes a network as the int8 ONNX file that Waymark runs, and reads its weights back."""

import tempfile
from pathlib import Path

import onnx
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


def read_onnx(path: Path) -> tuple[dict[str, torch.Tensor], list[torch.Tensor]]:
    """The values by their names, and the matrices, which have lost theirs, in the order of their use."""
    values = {one.name: torch.tensor(onnx.numpy_helper.to_array(one)) for one in onnx.load(path).graph.initializer}
    names = sorted(name.removesuffix("_scale") for name in values if "MatMul" in name and name.endswith("_scale"))
    return values, [values[f"{name}_quantized"] * values[f"{name}_scale"] for name in names]
