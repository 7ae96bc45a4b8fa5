"""The client's branch of the exception tree: what can go wrong between here and a server."""

from sightmark.errors import InputError, SightmarkError


class AddressError(InputError):
    """The text is neither a server's address nor a pairing link."""


class PlainHttpError(InputError):
    """The address is plain HTTP to another machine, and that was not allowed."""

    code = "plain_http"


class ServerError(SightmarkError):
    """The request was sound, but the server did not answer it."""

    code = "server_error"


class UnauthorizedError(ServerError):
    """The server wants a key, or another key."""

    code = "unauthorized"


class CertificateError(ServerError):
    """The server could not prove who it is."""

    code = "bad_certificate"


class DownloadError(ServerError):
    """A download is not the file that the server promised."""

    code = "bad_download"


class UnavailableError(ServerError):
    """There is no answer now, but the same request may work later."""

    code = "unavailable"


class UnreachableError(UnavailableError):
    """There is no connection, or it broke or timed out."""

    code = "unreachable"


class BusyError(UnavailableError):
    """The server asked to be left alone for a while."""

    code = "rate_limited"


class UnexpectedReplyError(UnavailableError):
    """Something answered that is no Sightmark server, such as the sign-in page of a hotel's network."""

    code = "unexpected_reply"
