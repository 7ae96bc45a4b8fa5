"""An evaluation measures with the model that the operator installed."""

import shutil

from sightmark_server import Sightmark


def test_the_installed_model_is_found_and_ranks_from_the_smallest_signature(town, model, tmp_path):
    for landmark in list(town.views)[:3]:
        shutil.copytree(town.references / landmark, tmp_path / "photos" / landmark)
    with Sightmark(tmp_path / "data") as guide:
        assert guide.install_model().id == model.id
        evaluation = guide.evaluate(tmp_path / "photos", budgets=[32], folds=3)
        assert guide.evaluate(tmp_path / "photos", budgets=[32], folds=2, sift_only=True).model is None
    assert evaluation.model == model.id
    assert evaluation.budgets[32].top1 == 1
