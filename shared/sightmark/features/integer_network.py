"""The model file in ONNX Runtime, which rounds each dense layer's input to 8 bits and multiplies integers.

That is two to three times as fast as floats, and the vectors have a cosine of 0.99 with theirs.
"""

import os
from functools import cache, partial

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or the import below reports to Microsoft, and stores an id for the machine

import cv2
import onnx
import onnxruntime

from sightmark.arrays import Floats

_DOMAIN = "com.microsoft"
_FLOAT_LAYERS = 3  # the last, which see the class token alone: they cost little, and their errors count most
_MAX_THREADS = 4  # for one photo, whose matrices are too small for more


class IntegerNetwork:
    """It takes as many threads as OpenCV may. All callers share one copy of the weights."""

    def __init__(self, data: bytes) -> None:
        self._session = cache(partial(_session, _with_integer_products(data)))
        self._session(_threads())

    def __call__(self, pixels: Floats) -> Floats:
        session = self._session(_threads())
        vector: Floats = session.run(None, {session.get_inputs()[0].name: pixels})[0]
        return vector


def _threads() -> int:
    return min(max(cv2.getNumThreads(), 1), _MAX_THREADS)


def _with_integer_products(data: bytes) -> bytes:
    model = onnx.load_from_string(data)
    stored = {node.output[0]: node.input for node in model.graph.node if node.op_type == "DequantizeLinear"}
    dense = [node for node in model.graph.node if node.op_type == "MatMul" and node.input[1] in stored]
    for node in dense[:-_FLOAT_LAYERS]:
        node.op_type, node.domain = "DynamicQuantizeMatMul", _DOMAIN
        node.input.extend(stored[node.input.pop()])
    model.opset_import.append(onnx.helper.make_opsetid(_DOMAIN, 1))
    return bytes(model.SerializeToString())


def _session(data: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.add_session_config_entry("session.force_spinning_stop", "1")  # between photos, the cores are SIFT's
    options.add_session_config_entry("session.disable_quant_qdq", "1")  # the float layers' weights are converted once
    return onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
