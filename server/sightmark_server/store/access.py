"""Who may change things, and who may search."""

import hmac
import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property

from filelock import FileLock

from sightmark.errors import DamageError
from sightmark_server.settings import Settings
from sightmark_server.store.files.storage import Folder, disk_errors, make_folder

TOKEN_FILE = "token"


class Access:
    def __init__(
        self, settings: Settings, spare_room: Callable[[], AbstractContextManager[None]] = nullcontext
    ) -> None:
        self._settings = settings
        self._spare_room = spare_room  # so that a first server can start on a full disk
        self.token_path = None if settings.token else settings.data / TOKEN_FILE
        self.search_keys = tuple(key.get_secret_value() for key in settings.search_keys)
        self.key_to_hand_out = next(iter(self.search_keys), None)

    @cached_property
    def token(self) -> str:
        """The operator's token. Unless the settings give one, it is made on first use, for its owner's eyes only."""
        if self._settings.token:
            return self._settings.token.get_secret_value()
        data = self._settings.data
        with disk_errors():
            make_folder(data / "locks")
            with FileLock(data / "locks" / TOKEN_FILE):
                if not (data / TOKEN_FILE).exists():
                    with self._spare_room(), Folder(data).writing(TOKEN_FILE) as path:
                        path.touch(mode=0o600)
                        path.write_text(secrets.token_hex(24) + "\n")
            token = (data / TOKEN_FILE).read_text("utf-8-sig", "replace").strip()
        if len(token) < 16:
            raise DamageError(f"{data / TOKEN_FILE} holds no token of 16 characters: delete it, and one will be made")
        return token

    def is_operator(self, bearer: str | None) -> bool:
        return _same(bearer, self.token)

    def may_search(self, bearer: str | None) -> bool:
        return not self.search_keys or any(_same(bearer, key) for key in (*self.search_keys, self.token))


def _same(offered: str | None, secret: str) -> bool:
    return offered is not None and hmac.compare_digest(offered.encode(errors="replace"), secret.encode())
