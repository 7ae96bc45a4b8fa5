"""A real server with a model that is small enough to make on the spot: a photo's coarse colours, projected."""

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from sightmark.learned_code import DIMENSIONS
from sightmark.model import INPUT_NAME, INPUT_SIDE, OUTPUT_NAME
from sightmark_server.settings import load_settings

CELLS = 7


def small_model():
    projection = np.random.default_rng(0).normal(size=(3 * CELLS**2, DIMENSIONS)).astype(np.float32)
    cell = [INPUT_SIDE // CELLS] * 2
    nodes = [
        helper.make_node("Transpose", [INPUT_NAME], ["planes"], perm=[0, 3, 1, 2]),
        helper.make_node("AveragePool", ["planes"], ["cells"], kernel_shape=cell, strides=cell),
        helper.make_node("Flatten", ["cells"], ["colours"]),
        helper.make_node("MatMul", ["colours", "projection"], [OUTPUT_NAME]),
    ]
    pixels = helper.make_tensor_value_info(INPUT_NAME, TensorProto.FLOAT, [1, INPUT_SIDE, INPUT_SIDE, 3])
    vector = helper.make_tensor_value_info(OUTPUT_NAME, TensorProto.FLOAT, [1, DIMENSIONS])
    weights = numpy_helper.from_array(projection - projection.mean(axis=0), "projection")
    graph = helper.make_graph(nodes, "small", [pixels], [vector], [weights])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()


@pytest.fixture(scope="session")
def server_with_model(imported_town, tmp_path_factory):
    from sightmark_server.service import Service

    installation = imported_town.copy(tmp_path_factory.mktemp("with-model"))
    path = installation.home / "small.onnx"
    path.write_bytes(small_model())
    with Service(load_settings(data=installation.data)) as service:
        service.models.install(path)
    with installation.serving() as server:
        yield server
