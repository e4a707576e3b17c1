"""Writing a trained network as an 8-bit ONNX model."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnxruntime import quantization
from torch import nn

from lipisearch.derom.train.network import Network


class _Batches(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, batches: Iterable[NDArray[np.int64]]) -> None:
        self._batches = ({"letters": batch} for batch in batches)

    def get_next(self) -> dict[str, NDArray[np.int64]] | None:
        return next(self._batches, None)


def export(network: Network, samples: list[NDArray[np.int64]], path: Path) -> None:
    """Write `network` with a softmax on top; `samples` are inputs that fix the 8-bit ranges.

    Ranges are fixed here because ranges taken from each batch would let a word's reading
    depend on its neighbours in the batch. Weights use 7 bits, so that processors without
    VNNI, whose 16-bit sums would saturate, compute the same products.
    """
    program = torch.onnx.export(
        nn.Sequential(network.cpu(), nn.Softmax(-1)).eval(),
        (torch.from_numpy(samples[0]),),
        input_names=["letters"],
        dynamic_shapes=[{0: torch.export.Dim("letters", min=3)}],
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    # The exporter records stack traces, which hold the paths of the machine that trained.
    graph = model.graph
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        part.ClearField("metadata_props")
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(model, Path(scratch, "float.onnx"))
        quantization.quantize_static(
            Path(scratch, "float.onnx"),
            path,
            _Batches(samples),
            op_types_to_quantize=["Gemm", "Relu"],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            extra_options={
                "OpTypesToExcludeOutputQuantization": ["Gemm"],
                "CalibMovingAverage": True,
            },
        )
