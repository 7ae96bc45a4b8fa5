"""`sightmark evaluate` measures with the model that the operator installed."""

import shutil

from sightmark_server.evaluation.folders import Folders, evaluate_folders, installed_model
from sightmark_server.service import Service
from sightmark_server.settings import load_settings


def test_the_installed_model_is_found_and_ranks_from_the_smallest_signature(town, model_file, model, tmp_path):
    settings = load_settings(data=tmp_path / "data")
    with Service(settings) as service:
        assert installed_model(settings) is None
        service.models.install(model_file)
    for landmark in list(town.views)[:3]:
        shutil.copytree(town.references / landmark, tmp_path / "photos" / landmark)

    evaluation = evaluate_folders(Folders(tmp_path / "photos"), [32], model_file=model_file, folds=3)
    assert evaluation.model == model.id
    assert evaluation.budgets[32].top1 == 1
