"""Uvicorn's fast HTTP parser, with the limit on a request's size that its slow one has."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_LONGEST_REQUEST = 1 << 16


class LimitedHttp(HttpToolsProtocol):
    _pending = 0
    """The bytes that have come since the last whole request."""

    def data_received(self, data: bytes | memoryview) -> None:
        self._pending += len(data)
        super().data_received(data)
        if self._pending > _LONGEST_REQUEST and not self.transport.is_closing():
            self.send_400_response("The request is too long.")

    def on_message_complete(self) -> None:
        self._pending = 0
        super().on_message_complete()
