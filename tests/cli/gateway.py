"""What stands between the command and a deployment: a path prefix, and faults on request."""

from starlette.datastructures import Headers


class Gateway:
    def __init__(self, app):
        self._app = app
        self.requests = []
        self._faults = []

    def fail(self, path_end, *faults):
        """Each is an ASGI application that takes the place of ours for one request."""
        self._faults += [(path_end, fault) for fault in faults]

    def headers(self, path_end, name):
        return [headers.get(name) for path, headers in self.requests if path.endswith(path_end)]

    async def __call__(self, scope, receive, send):
        app = self._app
        if scope["type"] == "http":
            self.requests.append((scope["path"], Headers(scope=scope)))
            assert scope["path"].startswith("/stage/")
            scope = scope | {"path": scope["path"].removeprefix("/stage")}
            if due := next((each for each in self._faults if scope["path"].endswith(each[0])), None):
                self._faults.remove(due)
                app = due[1]
        await app(scope, receive, send)

    def cut_after(self, pieces):
        """The request is carried out, and its answer breaks off after so many pieces."""

        async def cut(scope, receive, send):
            sent = 0

            async def some(message):
                nonlocal sent
                sent += message["type"] == "http.response.body"
                if sent <= pieces:
                    await send(message)

            await self._app(scope, receive, some)

        return cut
