"""A stub server's life in a `with` block."""

import threading
from socketserver import BaseServer
from typing import Self


class ServedInThread:
    _server: BaseServer

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
