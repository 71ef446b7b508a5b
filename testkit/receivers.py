"""What receives our messages, on loopback: a webhook's receiver, a mail server, and Slack."""

import json
import re
import threading
import time
from email import message_from_bytes, policy
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session
from websockets.sync.server import ServerConnection, serve

from assetpilot.local.ports import free_port
from testkit.serving import PATIENCE, eventually
from testkit.stub_model import Json
from testkit.threaded import ServedInThread

BOT_TOKEN, APP_TOKEN, BOT = "xoxb-1234567890-testing", "xapp-1-A123-testing-token", "UBOT"


class Loopback(ServedInThread):
    """`faults` has the next answers, each a status and headers, or an event to wait for before a 503."""

    def __init__(self) -> None:
        self.faults: list[tuple[int, dict[str, str]] | threading.Event] = []
        self.requests: list[tuple[str, dict[str, str], bytes]] = []
        self.holding = threading.Event()
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                owner.requests.append((self.path, dict(self.headers), body))
                fault = owner.faults.pop(0) if owner.faults else None
                if isinstance(fault, threading.Event):
                    owner.holding.set()
                    fault.wait(PATIENCE)
                    return
                status, headers = fault or (200, {})
                answer = {"ok": False} if fault else owner.accept(self.path, self.headers, body)
                status, answer = answer if isinstance(answer, tuple) else (status, answer)
                content = json.dumps(answer).encode()
                self.send_response(status)
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(content),
                    **headers,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST

            def log_message(self, format: str, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def accept(self, path: str, headers: Message, body: bytes) -> Any:
        """The answer's JSON, or a status and the JSON."""
        raise NotImplementedError


class Hook(Loopback):
    def __init__(self) -> None:
        super().__init__()
        self.events: list[Json] = []
        self.deliveries: list[tuple[str, Json]] = []

    def accept(self, path: str, headers: Message, body: bytes) -> tuple[int, Json]:
        if path == "/gone":
            return 410, {}
        self.events.append(event := json.loads(body))
        self.deliveries.append((headers["webhook-id"], event))
        return 200, {}


class Mailbox:
    def __init__(self) -> None:
        self.mails: list[tuple[list[str], Message]] = []
        self.faults: list[str] = []
        self._controller = Controller(self, hostname="127.0.0.1", port=free_port(0))
        self.url = f"smtp://127.0.0.1:{self._controller.port}"

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        if self.faults:
            return self.faults.pop(0)
        assert isinstance(envelope.content, bytes)
        self.mails.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"

    def __enter__(self) -> Self:
        self._controller.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._controller.stop()


class StubSlack(Loopback):
    """The Web API and Socket Mode. It refuses the messages that Slack's documented limits do."""

    def __init__(self) -> None:
        super().__init__()
        self.messages: dict[str, Json] = {}
        self.whispers: list[tuple[str, str]] = []
        self.history: list[str] = []
        self.acknowledged: list[str] = []
        self.people = {"UADA": "Ada Admin", "UOTTO": "Otto Operator", "UOLGA": "Olga Operator", "UVERA": "Vera Viewer"}
        self.emails: dict[str, str] = {}
        """By user. All are confirmed and of this workspace, but for those in the two sets."""
        self.unconfirmed: set[str] = set()
        self.outsiders: set[str] = set()
        self._ids = count(1)
        self._socket: ServerConnection | None = None
        self._sockets = serve(self._connected, "127.0.0.1", 0, ping_interval=None, close_timeout=0.1)
        self.settings = {
            "slack_api_url": f"{self.url}/api/",
            "slack_bot_token": BOT_TOKEN,
            "slack_roles": "UADA=admin,UOTTO=operator,SOPS=operator,UVERA=viewer",
        }

    def __enter__(self) -> Self:
        threading.Thread(target=self._sockets.serve_forever, daemon=True).start()
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        self._sockets.shutdown()
        super().__exit__()

    def accept(self, path: str, headers: Message, body: bytes) -> Json:
        method = urlsplit(path).path.removeprefix("/api/")
        given = json.loads(body) if body.startswith(b"{") else dict(parse_qsl(urlsplit(path).query or body.decode()))
        if headers["Authorization"] != f"Bearer {APP_TOKEN if method.startswith('apps.') else BOT_TOKEN}":
            return {"ok": False, "error": "invalid_auth"}
        if method.startswith("chat."):
            return self._chat(method, given)
        answers: dict[str, Json] = {
            "apps.connections.open": {"url": f"ws://127.0.0.1:{self._sockets.socket.getsockname()[1]}/link"},
            "users.info": {"user": self._profile(given.get("user", ""))},
            "users.lookupByEmail": self._user_with(given.get("email", "")),
            "usergroups.users.list": {"users": ["UOLGA"]},
        }
        return {"ok": True} | answers[method]

    def _profile(self, user: str) -> Json:
        email = {"email": self.emails[user]} if user in self.emails else {}
        is_confirmed = user not in self.unconfirmed
        return {"real_name": self.people.get(user, ""), "is_email_confirmed": is_confirmed, "profile": email}

    def _user_with(self, email: str) -> Json:
        users = [user for user, own in self.emails.items() if own == email] or [f"U-{email}"]
        members = [user for user in users if user not in self.outsiders]
        return {"user": {"id": members[0]}} if members else {"ok": False, "error": "users_not_found"}

    def _chat(self, method: str, given: Json) -> Json:
        texts = [block["text"]["text"] for block in given["blocks"] if block["type"] == "section"]
        if not texts or not all(0 < len(text) <= 3000 for text in texts) or sum(map(len, texts)) > 12_000:
            return {"ok": False, "error": "invalid_blocks"}
        buttons = [button for block in given["blocks"] for button in block.get("elements", ())]
        if len({each["action_id"] for each in buttons}) < len(buttons) or any(
            len(each["value"]) > 2000 for each in buttons
        ):
            return {"ok": False, "error": "invalid_blocks"}
        if given["channel"] == "#private":
            return {"ok": False, "error": "not_in_channel"}
        self.history.append(shown := "\n".join(texts))
        ts = given.get("ts") or self._next_ts()
        if method == "chat.postEphemeral":
            self.whispers.append((given["user"], shown))
        else:
            self.messages[ts] = self.messages.get(ts, {}) | given | {"ts": ts, "shown": shown}
        return {"ok": True, "ts": ts}

    def _next_ts(self) -> str:
        return f"{int(time.time())}.{next(self._ids):06}"

    def _connected(self, socket: ServerConnection) -> None:
        self._socket = socket
        socket.send(json.dumps({"type": "hello"}))
        try:
            for message in socket:
                self.acknowledged.append(json.loads(message)["envelope_id"])
        except Exception:
            return

    def push(self, payload: Json) -> None:
        """Over Socket Mode, and wait for the acknowledgement."""
        kind, envelope = "interactive" if "actions" in payload else "events_api", self._next_ts()
        eventually(lambda: self._socket).send(json.dumps({"type": kind, "envelope_id": envelope, "payload": payload}))
        eventually(lambda: envelope in self.acknowledged)

    def mention(self, user: str, text: str, thread: str | None = None) -> Json:
        event = {
            "type": "app_mention",
            "user": user,
            "text": f"<@{BOT}> {text}",
            "channel": "C1",
            "ts": self._next_ts(),
        }
        event |= {"thread_ts": thread} if thread else {}
        return {"type": "event_callback", "event": event, "authorizations": [{"user_id": BOT}]}

    def press(self, user: str, label: str) -> Json:
        """The only button with this label."""
        ((message, button),) = eventually(lambda: [each for each in self.buttons() if each[1]["text"]["text"] == label])
        return {
            "type": "block_actions",
            "user": {"id": user},
            "channel": {"id": message["channel"]},
            "message": {name: message[name] for name in ("ts", "thread_ts", "blocks") if message.get(name)},
            "actions": [button | {"action_ts": self._next_ts()}],
        }

    def buttons(self) -> list[tuple[Json, Json]]:
        messages = list(self.messages.values())
        return [(each, button) for each in messages for block in each["blocks"] for button in block.get("elements", ())]

    def shown(self, pattern: str = "") -> list[str]:
        return [each["shown"] for each in list(self.messages.values()) if re.search(pattern, each["shown"])]
