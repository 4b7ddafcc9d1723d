"""GitHub's REST API for one repository, as far as orgos uses it: ETags, paging, a token and rate limits."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

DEFAULT_PAGE_SIZE = 30
MAX_PAGE_SIZE = 100


class Hub(ThreadingHTTPServer):
    TOKEN = "ghp_dummy0token0for0tests"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pulls = {}
        self.runs = []
        self.served = []  # (path, status)
        self.next = []  # (status, headers, body) to give before any true answer

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def push(self, head, number=7):
        self.pulls[number] = {"state": "open", "merged": False, "merged_at": None, "head": {"sha": head * 40}}

    def close(self, number=7, *, merged):
        at = "2026-04-06T12:00:00Z"
        self.pulls[number] |= {
            "state": "closed",
            "closed_at": at,
            "merged": merged,
            "merged_at": at if merged else None,
        }

    def build(self, head, conclusion, workflow=1):
        run = {
            "id": len(self.runs) + 1,
            "name": f"ci-{workflow}",
            "workflow_id": workflow,
            "event": "pull_request",
        }
        run |= {"head_sha": head * 40, "run_attempt": 1, "conclusion": conclusion}
        self.runs.append(run | {"status": "completed" if conclusion else "in_progress"})
        return self.runs[-1]

    def answer(self, target):
        path = urlsplit(target).path
        query = {name: values[0] for name, values in parse_qs(urlsplit(target).query).items()}
        if path == "/repos/acme/calendar/actions/runs":
            runs = [run for run in reversed(self.runs) if run["head_sha"] == query["head_sha"]]
            size = min(int(query.get("per_page", DEFAULT_PAGE_SIZE)), MAX_PAGE_SIZE)
            page = int(query.get("page", 1))
            link = (
                f'<{self.url}{path}?head_sha={query["head_sha"]}&per_page={size}&page={page + 1}>; rel="next"'
            )
            body = {"total_count": len(runs), "workflow_runs": runs[(page - 1) * size : page * size]}
            return 200, {"Link": link} if len(runs) > page * size else {}, body
        pull = next(
            (pull for n, pull in self.pulls.items() if path == f"/repos/acme/calendar/pulls/{n}"), None
        )
        return (200, {}, pull) if pull else (404, {}, {"message": "Not Found"})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        status, headers, body = hub.next.pop(0) if hub.next else hub.answer(self.path)
        if self.headers["Authorization"] != f"Bearer {hub.TOKEN}" or not self.headers["X-GitHub-Api-Version"]:
            status = 401
            headers = {}
            body = {"message": "Bad credentials"}
        data = json.dumps(body).encode()
        etag = f'W/"{hashlib.sha256(data).hexdigest()}"'
        if status == 200 and self.headers["If-None-Match"] == etag:
            status = 304
            headers = {}
            data = b""
        hub.served.append((self.path, status))
        self.send_response(status)
        for name, value in {"ETag": etag, "Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
