"""Real servers that the tests of the client and of the app share."""

import hashlib
import ssl

import numpy as np
import pytest
import trustme
from onnx import TensorProto, helper, numpy_helper

from sightmark.features.model import DIMENSIONS, INPUT_NAME, INPUT_SIDE, OUTPUT_NAME
from sightmark.geo import Position
from sightmark_server.settings import load_settings
from tests.support.installation import Installation
from tests.support.once import made_once

CELLS = 7


def small_model():
    """Small enough to make on the spot: a photo's coarse colours, projected."""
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


@pytest.fixture(scope="session")
def homes(town):
    """The city of each landmark on the `overlapping` server."""
    return dict(zip(town.views, ["Near", "Near", "Far", "Far", "Apart", "Apart"], strict=True))


@pytest.fixture(scope="session")
def overlapping_data(town, homes, tmp_path_factory):
    """Three cities that cover the town's centre. By centres and by landmarks Near is nearest, and Apart farthest.

    Apart has a vocabulary of its own.
    """
    from sightmark_server.service import Service
    from tests.store.workshop import import_offers, offer, references

    def make(home):
        with Service(load_settings(data=Installation(home).data)) as service:
            for step, city in enumerate(["Near", "Far", "Apart"]):
                import_offers(
                    service, [offer(path) for path in references(town) if homes[path.parent.name] == city], city
                )
                centre = Position(town.centre.lat + 0.04 * step, town.centre.lon)
                service.cities.edit(city, centre=centre)
                for landmark in service.landmarks.page(city).items:
                    service.landmarks.edit(city, landmark.id, position=centre)
            service.schemes.choose("Apart", "keypoints", words=512)

    return Installation(made_once(tmp_path_factory, "overlapping", make))


@pytest.fixture(scope="session")
def overlapping(overlapping_data, tmp_path_factory):
    with overlapping_data.copy(tmp_path_factory.mktemp("overlapping-served")).serving() as server:
        yield server


@pytest.fixture(scope="session")
def secured(imported_town, tmp_path_factory):
    """A server with a key and a self-made certificate; that certificate's authority; and its fingerprint."""
    home, authority = tmp_path_factory.mktemp("secured"), trustme.CA()
    leaf = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(home / "authority.pem")
    leaf.cert_chain_pems[0].write_to_path(home / "certificate.pem")
    leaf.private_key_pem.write_to_path(home / "key.pem")
    fingerprint = hashlib.sha256(ssl.PEM_cert_to_DER_cert(leaf.cert_chain_pems[0].bytes().decode())).hexdigest()
    installation = imported_town.copy(home, search_keys="sesame")
    with installation.serving("--certificate", home / "certificate.pem", "--private-key", home / "key.pem") as server:
        yield server.url, home / "authority.pem", fingerprint
