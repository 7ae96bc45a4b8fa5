"""A signer and a decoder that follow docs/signature.md step by step, with nothing of Sightmark's or OpenCV's."""

import hashlib
import json
import zlib
from binascii import crc_hqx
from collections import Counter
from functools import cache
from itertools import accumulate, product
from math import ceil, log, log2, prod, sqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

RESIDUAL_BITS, LONG_SIDES = [0, 8, 16, 32], [20, 28, 40, 56]
WORD_BITS_WEIGHTS, RESIDUAL_WEIGHTS, SHAPE_WEIGHTS = [1] * 13 + [17] * 3, [13, 1, 1, 1], [3] * 32 + [1] * 32


def read_file(data, magic):
    assert data[:6] == magic + b"\0\1"
    line, _, rest = zlib.decompress(data[6:]).partition(b"\n")
    fields = json.loads(line)
    for name, kind, shape in fields.pop("arrays"):
        array = np.frombuffer(rest, kind, prod(shape))
        fields[name], rest = array.reshape(shape).astype(float), rest[array.nbytes :]
    return fields | {"id": hashlib.sha256(data).hexdigest()[:16]}


def grey_of(rgb):
    """The page leaves the filter open. This is a triangle, which the product does not use."""

    def weights(old):
        new = round(old * 640 / max(rgb.shape))
        centres = (np.arange(new)[:, None] + 0.5) * old / new - 0.5
        triangles = np.maximum(0, 1 - abs(np.arange(old) - centres) / max(1, old / new))
        return triangles / triangles.sum(axis=1, keepdims=True)

    return np.round(weights(rgb.shape[0]) @ (rgb @ [0.299, 0.587, 0.114]) @ weights(rgb.shape[1]).T)


def sigma(s):
    return 1.1 * 2 ** (s / 3)


def blur(image, t):
    reach = ceil(2.7 * t)
    kernel = np.exp(-(np.arange(-reach, reach + 1) ** 2) / (2 * t**2))
    image = np.pad(image, reach, "reflect")
    for axis in 0, 1:
        image = sliding_window_view(image, len(kernel), axis) @ (kernel / kernel.sum())
    return image


def octaves_of(grey):
    octaves, base = [], blur(grey, sqrt(1.1**2 - 0.5**2))
    while min(base.shape) >= 12:
        levels = [base]
        for s in range(5):
            levels.append(blur(levels[s], sqrt(sigma(s + 1) ** 2 - sigma(s) ** 2)))
        octaves.append(np.array(levels))
        base = levels[3][::2, ::2]
    return octaves


def detect(octaves):
    """Each keypoint's X, Y, size and score."""
    height, width = octaves[0][0].shape
    found = []
    for o, levels in enumerate(octaves):
        contrast = abs(np.diff(levels, axis=0))
        at = np.argwhere(contrast[1:4, 2:-2, 2:-2] > 0.8) + np.array([1, 2, 2])
        for shift in product((-1, 0, 1), repeat=3):
            at = at[contrast[*at.T] >= contrast[*(at + shift).T]]
        for s, y, x in at:
            below, c, above = contrast[s - 1 : s + 2, y, x]
            (nw, north, ne), (west, _, east), (sw, south, se) = contrast[s, y - 1 : y + 2, x - 1 : x + 2]
            dx, dy, dxx, dyy = (east - west) / 2, (south - north) / 2, east + west - 2 * c, south + north - 2 * c
            dxy = (se + nw - ne - sw) / 4
            det = dxx * dyy - dxy**2
            if (roundness := 4 * det / ((dxx + dyy) ** 2 + 1e-6)) <= 48 / 169:
                continue
            fall = max(2 * c - below - above, 1e-6)
            point = 2**o * np.add((x, y), np.clip([dxy * dy - dyy * dx, dxy * dx - dxx * dy] / det, -0.7, 0.7))
            size = 2**o * sigma(s + np.clip((above - below) / (2 * fall), -0.5, 0.5))
            a, b, (u, v) = log(c / 5), log(size / 4), point / (width, height) - 0.5
            score = 0.6 * a - 0.1 * a**2 + 0.31 * b - 0.38 * b**2 + 0.14 * log(roundness) + 1.4 * sqrt(fall / c)
            found.append([*point, size, score - 5.6 * u**2 - 6 * v**2 - v])
    return sorted(found, key=lambda keypoint: -keypoint[3])[:1500]


def describe(octaves, x, y, size):
    spacing = 0.75 * size
    o, s = divmod(min(max(round(3 * log2(0.8 * spacing / 1.1)), 0), 3 * len(octaves) - 1), 3)

    def bilinear(centre, pixels):
        at = np.clip((centre + (np.arange(-1, 21) - 9.5) * spacing) / 2**o, 0, pixels - 1)
        near = slice(int(at[0]), ceil(at[-1]) + 1)
        return near, np.maximum(0, 1 - abs(at[:, None] - np.arange(pixels)[near]))

    (rows, down), (columns, across) = map(bilinear, (y, x), octaves[o][s].shape)
    patch = down @ octaves[o][s][rows, columns] @ across.T
    gx, gy = patch[1:-1, 2:] - patch[1:-1, :-2], patch[2:, 1:-1] - patch[:-2, 1:-1]
    t = (np.round(np.arctan2(gy, gx) * 120 / np.pi) / 30 - np.arange(8)[:, None, None]) % 8
    p = (np.arange(20)[:, None] + 0.5) / 4 - 1
    w = np.maximum(0, 1 - abs(p - np.arange(4))) * np.exp(-((p - 1.5) ** 2) / 8)
    h = (w.T @ (np.hypot(gx, gy) * np.maximum(0, 1 - np.minimum(t, 8 - t))) @ w).ravel()
    return np.sqrt(h / (h.sum() + 1e-9))


def quantise(descriptor, vocabulary):
    """The word, the residual of 32 bits, and the distance."""
    z = (descriptor - vocabulary["mean"]) @ vocabulary["projection"]
    z *= 160 / np.linalg.norm(z)
    branches = np.argsort(np.square(vocabulary["branches"] - z).sum(axis=1))[:4]
    leaves = vocabulary["leaves"][branches]
    probe, leaf = divmod(int(np.square(leaves - z).sum(axis=2).argmin()), leaves.shape[1])
    off, word = z[:32] - leaves[probe, leaf, :32], int(branches[probe]) * leaves.shape[1] + leaf
    return word, int.from_bytes(np.packbits(off > 0).tobytes()), np.square(off / 160).sum()


def keypoints_of(grey, vocabulary):
    octaves, found = octaves_of(grey), []
    for x, y, size, score in detect(octaves):
        descriptor = describe(octaves, x, y, size)
        word, residual, distance = quantise(descriptor, vocabulary)
        detected = {"x": x, "y": y, "size": size, "score": score}
        found.append(detected | {"descriptor": descriptor, "word": word, "residual": residual, "distance": distance})
    return found


def code_table():
    noise = hashlib.shake_128(b"sightmark learned code").digest(12 * 1407)
    return np.array([(sum(noise[12 * j : 12 * j + 12]) - 1530.5) / 256 for j in range(1407)])


def decode_code(code):
    number, n = int.from_bytes(code), len(code)
    vector = code_table()[[i + (number >> 8 * n - ceil(n * (i + 1) / 48)) % 1024 for i in range(384)]]
    return vector / np.linalg.norm(vector)


def encode_code(vector, n):
    table, g, windows = code_table(), sqrt(384 / (1 - 4 ** (-n / 48))), np.arange(1024)
    costs, paths = np.where(windows == 0, 0, np.inf), np.zeros(1024, object)  # the best bits that end in each window
    for i in range(384):
        fresh = ceil(n * (i + 1) / 48) - ceil(n * i / 48)
        earlier = (windows[:, None] + 1024 * np.arange(2**fresh)) >> fresh
        best = earlier[windows, costs[earlier].argmin(axis=1)]
        costs = costs[best] + (table[i + windows] - g * vector[i]) ** 2
        paths = paths[best] << fresh | (windows % 2**fresh).astype(object)
    return paths[costs.argmin()].to_bytes(n)


def sign(keypoints, shape, vocabulary, levels, budget, vector=None, model_tag=0):
    keypoints = keypoints[: max(int(1.6 * budget), 800)]
    """`shape` is the grey picture's: H, W."""
    code_bytes = 0 if vector is None else min(max(budget // 5, 56), 96, budget - (11 if budget <= 64 else 12))
    room, word_bits = 8 * (budget - code_bytes), max(1, (len(levels) - 1).bit_length())
    r = max((r for r in (8, 16, 32) if room >= min(len(keypoints), 400) * (word_bits + 7 + r)), default=0)
    long = 28 if room < 1600 else 40 if room < 8000 else 56
    earlier, ranked = Counter(), []
    for keypoint in keypoints:
        word, region = keypoint["word"], [int(keypoint[axis] * long / 640) for axis in "xy"]
        scale = min(max(round(2 * log2(keypoint["size"] / 1.4)), 0), 15)
        block = tuple(int(keypoint[axis] * 12 / 640) for axis in "xy")
        worth = keypoint["score"] + 0.25 * levels[word] + 0.2 * log2(keypoint["size"]) - 5 * keypoint["distance"]
        worth -= (
            0.45 * log(vocabulary["frequency"][word]) + 0.45 * log(1 + earlier[word]) + 0.3 * log(1 + earlier[block])
        )
        ranked.append((-worth, [*region, scale, word, keypoint["residual"] >> 32 - r]))
        earlier.update([word, block])
    ranked = [keypoint for _, keypoint in sorted(ranked)]
    fields = {
        "vocabulary_tag": int(vocabulary["id"][:4], 16),
        "word_bits": word_bits,
        "residual_bits": r,
        "grid": [ceil(side * long / 640) for side in shape[::-1]],
        "code": [model_tag, encode_code(vector, code_bytes).hex()] if code_bytes else None,
    }
    fit, too_many = 0, len(ranked) + 1
    while (n := (fit + too_many) // 2) > fit:
        fit, too_many = (n, too_many) if len(encode(**fields, keypoints=ranked[:n])) <= budget else (fit, n)
    return encode(**fields, keypoints=ranked[:fit])


def encode(vocabulary_tag, word_bits, residual_bits, grid, code, keypoints):
    (short, long), upright, n, writer = sorted(grid), grid[1] > grid[0], len(keypoints), Writer()
    writer.write([1] * 8, 1)
    writer.write(WORD_BITS_WEIGHTS, word_bits - 1)
    writer.write(RESIDUAL_WEIGHTS, RESIDUAL_BITS.index(residual_bits))
    writer.write([1] * 4, LONG_SIDES.index(long))
    writer.write(short_weights(long), short - 1)
    writer.write([1, 1], upright)
    writer.number(n)
    writer.write([1, 1], bool(code))
    if code:
        writer.number(len(code[1]) // 2 - 1)

    steps = {region: step for step, region in enumerate(scan(long, short, upright))}
    keypoints = sorted((steps[column + row * 1j], *rest) for column, row, *rest in keypoints)
    if n:
        chances = np.array([scale_weights(shape, 0) for shape in range(64)])
        chances = chances / chances.sum(axis=1, keepdims=True)
        shape = int(np.log(chances[:, [scale for _, scale, *_ in keypoints]]).sum(axis=1).argmax())
        writer.write(SHAPE_WEIGHTS, shape)
        recent = cap = 2 * long * short // n + 1
        for (before, least, *_), (step, scale, *_) in zip([(0, 0), *keypoints], keypoints, strict=False):
            writer.write(gap_weights((cap // 4 + 2 + recent).bit_length()), gap := step - before)
            writer.write(scale_weights(shape, 0 if gap else least), scale)
            recent = recent // 2 + min(gap, cap)

    spare, width = writer.range.bit_length() - 2, word_bits + residual_bits
    bits = f"{vocabulary_tag:016b}{-(-writer.low // 2**spare):0{8 * writer.taken - spare}b}"
    bits += "".join(f"{word << residual_bits | residual:0{width}b}" for *_, word, residual in keypoints)
    bits += "0" * (-len(bits) % 8)
    data = int(bits, 2).to_bytes(len(bits) // 8) + (code[0].to_bytes(2) + bytes.fromhex(code[1]) if code else b"")
    return crc_hqx(data, 0xFFFF).to_bytes(2) + data


def decode(data):
    reader = Reader(data[4:])
    assert reader.read([1] * 8) == 1
    word_bits = reader.read(WORD_BITS_WEIGHTS) + 1
    residual_bits = RESIDUAL_BITS[reader.read(RESIDUAL_WEIGHTS)]
    long = LONG_SIDES[reader.read([1] * 4)]
    short = reader.read(short_weights(long)) + 1
    upright = reader.read([1, 1])
    n = reader.number()
    code_bytes = reader.read([1, 1]) and reader.number() + 1

    keypoints = []
    if n:
        regions, shape = scan(long, short, upright), reader.read(SHAPE_WEIGHTS)
        recent = cap = 2 * long * short // n + 1
        step = scale = 0
        for _ in range(n):
            gap = reader.read(gap_weights((cap // 4 + 2 + recent).bit_length()))
            scale = reader.read(scale_weights(shape, 0 if gap else scale))
            step, recent = step + gap, recent // 2 + min(gap, cap)
            keypoints.append([int(regions[step].real), int(regions[step].imag), scale])

    bits = "".join(f"{byte:08b}" for byte in data[4:])[8 * reader.taken - (reader.range.bit_length() - 2) :]
    for keypoint in keypoints:
        for width in (word_bits, residual_bits):
            keypoint.append(int("0" + bits[:width], 2))
            bits = bits[width:]
    section = data[len(data) - len(bits) // 8 :]
    assert len(section) == (code_bytes and code_bytes + 2)
    return {
        "vocabulary_tag": int.from_bytes(data[2:4]),
        "word_bits": word_bits,
        "residual_bits": residual_bits,
        "grid": [short, long] if upright else [long, short],
        "keypoints": keypoints,
        "code": [int.from_bytes(section[:2]), section[2:].hex()] if section else None,
    }


def short_weights(long):
    usual = [ceil(long * 9 / 16), ceil(long * 2 / 3), ceil(long * 3 / 4), long]
    return [long if side in usual else 1 for side in range(1, long + 1)]


@cache
def gap_weights(bits):
    e = 3 * 2**bits
    longer = [2**20 * e**2 // (e + 8 * g) ** 2 for g in range(3137)]
    return [longer[g] - longer[g + 1] + 1 for g in range(3136)]


def scale_weights(shape, least):
    peak, v = shape // 4, [1, 8, 24, 72][shape % 4]
    return [0 if s < least else 4096 * v**4 // (v + (s - peak) ** 2) ** 4 + 1 for s in range(16)]


class Writer:
    def __init__(self):
        self.range, self.low, self.taken = 2**48, 0, 6

    def write(self, weights, symbol):
        unit = self.range // sum(weights)
        self.low += unit * sum(weights[:symbol])
        self.range = unit * weights[symbol]
        while self.range < 2**40:
            self.range, self.low, self.taken = self.range * 256, self.low * 256, self.taken + 1

    def number(self, x):
        self.write([1] * 16, x.bit_length())
        if x:
            top = 2 ** (x.bit_length() - 1)
            self.write([1] * top, x - top)


class Reader:
    def __init__(self, body):
        self.bytes = body + bytes(6)
        self.range, self.value, self.taken = 2**48, int.from_bytes(self.bytes[:6]), 6

    def read(self, weights):
        table = [0, *accumulate(weights)]
        unit = self.range // table[-1]
        symbol = next(s for s in range(len(weights)) if self.value // unit < table[s + 1])
        self.value -= unit * table[symbol]
        self.range = unit * weights[symbol]
        while self.range < 2**40:
            self.range, self.value = self.range * 256, self.value * 256 + self.bytes[self.taken]
            self.taken += 1
        return symbol

    def number(self):
        length = self.read([1] * 16)
        return length and 2 ** (length - 1) + self.read([1] * 2 ** (length - 1))


def scan(long, short, upright):
    return walk(0, 1j, 1, long, short) if upright else walk(0, 1, 1j, long, short)


def walk(p, a, b, along, across):
    """Points are complex numbers: column + row * 1j."""

    def half(n):
        return n // 2 + (n > 2 and n // 2 % 2)

    if across == 1 or along == 1:
        return [p + i * (a if across == 1 else b) for i in range(along * across)]
    if 2 * along > 3 * across:
        left = half(along)
        return walk(p, a, b, left, across) + walk(p + left * a, a, b, along - left, across)
    left, top = along // 2, half(across)
    return (
        walk(p, b, a, top, left)
        + walk(p + top * b, a, b, along, across - top)
        + walk(p + (along - 1) * a + (top - 1) * b, -b, -a, top, along - left)
    )
