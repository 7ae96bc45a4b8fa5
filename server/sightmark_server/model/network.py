"""DINOv2-small (Oquab et al., 2023) as an ONNX graph, in the form that OpenCV 4.12 and 5 both run fastest.

Constants are derived by element-wise arithmetic alone. A matrix product or a library's resize would round
differently from one machine to the next, and the file's hash is the model's identity.
"""

from collections.abc import Mapping

import numpy as np

from sightmark.arrays import Floats
from sightmark.features.model import DIMENSIONS, INPUT_NAME, INPUT_SIDE, OUTPUT_NAME
from sightmark_server.model.graph import Graph, Value

BLOCKS = 12
HEADS = 6
HEAD_WIDTH = DIMENSIONS // HEADS
PATCH = 14  # pixels
GRID = INPUT_SIDE // PATCH
TRAINED_GRID = 37
TOKENS = 1 + GRID * GRID  # the class token, then the patches row by row
PIXEL_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
PIXEL_SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 255

NOTICE = (
    "DINOv2-small, copyright Meta Platforms, Inc. and affiliates, under the Apache License 2.0 "
    "(https://www.apache.org/licenses/LICENSE-2.0). Changed by Sightmark: 8-bit weights, fixed input size, centring."
)


def write_network(weights: Mapping[str, Floats], mean: Floats) -> bytes:
    """The model file: RGB pixels from 0 to 255 in, the class token less `mean` out."""
    layers = _Layers(weights)
    graph = layers.graph
    tokens = layers.embed(INPUT_NAME)
    for number in range(BLOCKS):
        tokens = layers.block(tokens, f"encoder.layer.{number}", class_token_only=number == BLOCKS - 1)
    graph.node("Add", layers.normalise(tokens, "layernorm"), -mean.reshape(1, 1, DIMENSIONS), output=OUTPUT_NAME)
    return graph.to_bytes(
        inputs={INPUT_NAME: [1, INPUT_SIDE, INPUT_SIDE, 3]}, outputs={OUTPUT_NAME: [1, 1, DIMENSIONS]}, notice=NOTICE
    )


class _Layers:
    """Adds layers to one graph. Tokens are (1, count, DIMENSIONS); `name` is a layer's prefix in the weights."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.graph = Graph()
        self.weights = weights

    def embed(self, pixels: Value) -> Value:
        graph, weights = self.graph, self.weights
        rows = graph.transpose(graph.reshape(pixels, GRID, PATCH, GRID, PATCH * 3), 0, 2, 1, 3)
        patches = graph.reshape(rows, 1, GRID * GRID, PATCH * PATCH * 3)
        patches = graph.node("Add", patches, -np.tile(PIXEL_MEAN, (1, 1, PATCH * PATCH)))
        kernel = weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0)  # y, x, colour, out
        projected = graph.node("MatMul", patches, (kernel / PIXEL_SPREAD[:, None]).reshape(-1, DIMENSIONS))
        embeddings = weights["embeddings.position_embeddings"]
        offsets = _resize_grid(embeddings[0, 1:]) + weights["embeddings.patch_embeddings.projection.bias"]
        class_token = weights["embeddings.cls_token"] + embeddings[:, :1]
        return graph.node("Concat", class_token, graph.node("Add", projected, offsets[None]), axis=1)

    def block(self, tokens: Value, name: str, *, class_token_only: bool) -> Value:
        """Nothing reads the last block's patches, and leaving them out saves most of its work."""
        graph = self.graph
        context = asking = self.normalise(tokens, f"{name}.norm1")
        if class_token_only:
            tokens, asking = self.class_token(tokens), self.class_token(context)
        attended = self.attend(asking, context, f"{name}.attention.attention", 1 if class_token_only else TOKENS)
        gain = self.weights[f"{name}.layer_scale1.lambda1"]
        tokens = graph.node("Add", tokens, self.linear(attended, f"{name}.attention.output.dense", gain))
        hidden = graph.node("Gelu", self.linear(self.normalise(tokens, f"{name}.norm2"), f"{name}.mlp.fc1"))
        gain = self.weights[f"{name}.layer_scale2.lambda1"]
        return graph.node("Add", tokens, self.linear(hidden, f"{name}.mlp.fc2", gain))

    def attend(self, asking: Value, context: Value, name: str, count: int) -> Value:
        graph = self.graph
        queries = graph.reshape(self.linear(asking, f"{name}.query", HEAD_WIDTH**-0.5), 1, count, HEADS, HEAD_WIDTH)
        keys = graph.reshape(self.linear(context, f"{name}.key"), 1, TOKENS, HEADS, HEAD_WIDTH)
        values = graph.reshape(self.linear(context, f"{name}.value"), 1, TOKENS, HEADS, HEAD_WIDTH)
        scores = graph.node("MatMul", graph.transpose(queries, 0, 2, 1, 3), graph.transpose(keys, 0, 2, 3, 1))
        mixed = graph.node("MatMul", graph.node("Softmax", scores, axis=-1), graph.transpose(values, 0, 2, 1, 3))
        return graph.reshape(graph.transpose(mixed, 0, 2, 1, 3), 1, count, DIMENSIONS)

    def linear(self, tokens: Value, name: str, gain: Floats | float = 1.0) -> Value:
        """A dense layer, with the factor that follows it folded in."""
        matrix = self.graph.quantised(self.weights[f"{name}.weight"].T * gain)
        return self.graph.node("Add", self.graph.node("MatMul", tokens, matrix), self.weights[f"{name}.bias"] * gain)

    def normalise(self, tokens: Value, name: str) -> Value:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.graph.node("LayerNormalization", tokens, scale, shift, axis=-1, epsilon=1e-6)

    def class_token(self, tokens: Value) -> Value:
        start, end, axis = np.array([[0], [1], [1]], np.int64)
        return self.graph.node("Slice", tokens, start, end, axis)


def _resize_grid(embeddings: Floats) -> Floats:
    """Position embeddings (TRAINED_GRID^2, d) to (GRID^2, d), as PyTorch's bicubic interpolation gives them."""
    centres = (np.arange(GRID) + 0.5) * TRAINED_GRID / GRID - 0.5
    taps = np.floor(centres).astype(int) + np.arange(-1, 3)[:, None]  # (4, GRID)
    gap = np.abs(taps - centres)
    shares = np.where(gap <= 1, (1.25 * gap - 2.25) * gap * gap + 1, -0.75 * (((gap - 5) * gap + 8) * gap - 4))
    grid = embeddings.reshape(TRAINED_GRID, TRAINED_GRID, -1)
    for _ in range(2):  # rows, then columns
        first, second, third, fourth = shares[:, :, None, None] * grid[taps.clip(0, TRAINED_GRID - 1)]
        grid = (first + second + third + fourth).transpose(1, 0, 2)
    return grid.reshape(GRID * GRID, -1).astype(np.float32)
