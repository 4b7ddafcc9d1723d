"""Telegram, Discord, Slack and a plain webhook on loopback, as their documents describe them."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

TOKEN = "7000001:dummy-secret-token"
BOT_ID = 7000001
FOUNDER_ID = 42
STRANGER_ID = 666
KINDS = ("telegram", "discord", "discord-webhook", "slack", "webhook")


class Service(ThreadingHTTPServer):
    """One of `KINDS`. `posts` has what was accepted, and `replies` are given instead of accepting."""

    def __init__(self, kind):
        super().__init__(("127.0.0.1", 0), Handler)
        self.kind = kind
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts = []
        self.replies = []
        self.requests = 0
        self.updates = []
        self.history = []
        self.ids = count(start=1000)
        self.flags = 1 << 19
        self.webhook = ""
        self.privacy_mode = False
        self.chat_type = "supergroup"
        self.members = {}  # by id, where one is no plain member
        self.refuse = None
        self.open = threading.Event()  # cleared, it hangs
        self.open.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def texts(self, chat=None):
        """As a reader sees them."""
        shown = [
            post.get("text") or post["content"] for post in self.posts if chat in (None, post.get("chat"))
        ]
        return [re.sub(r"\\(\W|_)", r"\1", text) if "discord" in self.kind else text for text in shown]

    def say(self, words, user=FOUNDER_ID, chat=FOUNDER_ID, **more):
        number = next(self.ids)
        if self.kind == "telegram":
            message = {"message_id": number, "from": {"id": user, "is_bot": False}, "chat": {"id": chat}}
            self.updates.append({"update_id": number, "message": message | {"text": words} | more})
        else:
            message = {"id": str(number), "channel_id": str(chat), "type": 0, "author": {"id": str(user)}}
            self.history.append(message | {"content": words} | more)

    def answer(self, path, query, headers, body):
        self.requests += 1
        self.open.wait(timeout=120)
        if self.kind == "telegram":
            return self.telegram(path, body)
        if self.kind == "discord":
            return self.discord(path, query, headers, body)
        if path != f"/hooks/{TOKEN}":
            return 404, "no_service"
        limit = 2000 if self.kind == "discord-webhook" else 40_000
        return self.accept(body | {"query": query}, limit) or (200, "ok")

    def accept(self, body, limit):
        words = body.get("text") or body.get("content") or ""
        if self.replies:
            return self.replies.pop(0)
        if (
            not words.strip()
            or len(words.encode("utf-16-le")) > 2 * limit
            or (self.refuse and self.refuse in words)
        ):
            return 400, {"ok": False, "description": "Bad Request", "code": 50035}
        return self.posts.append(body)

    def telegram(self, path, body):
        method = path.removeprefix(f"/bot{TOKEN}/")
        if method == "sendMessage":
            return self.accept(body | {"chat": body["chat_id"]}, limit=4096) or (
                200,
                {"ok": True, "result": {}},
            )
        if method == "getWebhookInfo":
            return 200, {"ok": True, "result": {"url": self.webhook}}
        about = {
            "getMe": {"id": BOT_ID, "is_bot": True, "can_read_all_group_messages": not self.privacy_mode},
            "getChat": {"type": self.chat_type},
            "getChatMember": self.members.get(body.get("user_id"), {"status": "member"}),
        }
        if method in about:
            return 200, {"ok": True, "result": about[method]}
        if method != "getUpdates":
            return 401, {"ok": False, "error_code": 401, "description": "Unauthorized"}
        if self.webhook:
            return 409, {"ok": False, "error_code": 409, "description": "Conflict"}
        self.updates[:] = [update for update in self.updates if update["update_id"] >= body.get("offset", 0)]
        return 200, {"ok": True, "result": self.updates[: body.get("limit", 100)]}

    def discord(self, path, query, headers, body):
        if headers["Authorization"] != f"Bot {TOKEN}" or not headers["User-Agent"].startswith("DiscordBot ("):
            return 401, {"message": "401: Unauthorized", "code": 0}
        if path == "/applications/@me":
            return 200, {"flags": self.flags}
        chat = re.fullmatch(r"/channels/(\d+)/messages", path)[1]
        if body is None:
            found = [
                m
                for m in self.history
                if m["channel_id"] == chat and int(m["id"]) > int(query.get("after", 0))
            ]
            limit = int(query.get("limit", 50))
            return 200, (found[:limit] if "after" in query else found[-limit:])[::-1]
        assert len(body["nonce"]) <= 25
        if not (body["enforce_nonce"] and any(post["nonce"] == body["nonce"] for post in self.posts)):
            if refusal := self.accept(body | {"chat": int(chat)}, limit=2000):
                return refusal
            self.say(body["content"], chat=chat, author={"id": "1", "bot": True})
        return 200, self.history[-1]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(url.query))
        body = json.loads(sent or "null")
        status, reply, *headers = self.server.answer(url.path, query, self.headers, body)
        data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        for name, value in (("Content-Length", len(data)), *headers):
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
