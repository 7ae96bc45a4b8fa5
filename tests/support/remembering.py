"""Costly steps of an import, done once for each input, for tests that import the same few photos again and again."""

import hashlib
import pickle
from pkgutil import resolve_name

_RESULTS = {}


def remember(monkeypatch, target, key):
    """`key` gives, from the arguments of the function `target`, all that decides its result. Callers get copies."""
    real = resolve_name(target)

    def remembered(*arguments):
        known = target, hashlib.sha256(pickle.dumps(key(*arguments))).digest()
        if known not in _RESULTS:
            _RESULTS[known] = pickle.dumps(real(*arguments))
        return pickle.loads(_RESULTS[known])

    monkeypatch.setattr(target, remembered)


def remember_extractions(monkeypatch):
    target = "sightmark_server.importing.workers.local.extract_reference"
    remember(monkeypatch, target, lambda data, vocabulary, model: (data, vocabulary.id, model and model.id))


def remember_word_choices(monkeypatch):
    target = "sightmark_server.learning.boosting.choose_words"
    remember(monkeypatch, target, lambda queries, weights, vocabulary: (queries, weights, vocabulary.id))
