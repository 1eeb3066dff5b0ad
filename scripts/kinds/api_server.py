"""A throwaway etcd and kube-apiserver on loopback."""

import http.client
import json
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]

START_SECONDS = 180
PROBE_AGENT = "fieldgate-probe"

# The audit log holds each object as the server decoded it, even one that it goes on to refuse.
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "Request", "users": ["admin"], "verbs": ["create"]}],
}


class ApiServer:
    """A client with every permission."""

    def __init__(self, folder: Path, port: int, token: str) -> None:
        context = ssl.create_default_context(cafile=folder / "tls.crt")
        self.connection = http.client.HTTPSConnection("127.0.0.1", port, context=context, timeout=60)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.audit_log = folder / "audit.log"

    def call(self, method: str, path: str, body: Json | None = None, agent: str = "") -> tuple[int, bytes]:
        text = None if body is None else json.dumps(body)
        self.connection.request(method, path, text, self.headers | {"User-Agent": agent})
        answer = self.connection.getresponse()
        return answer.status, answer.read()

    def get(self, path: str) -> Json:
        status, body = self.call("GET", path)
        if status != http.HTTPStatus.OK:
            raise RuntimeError(f"GET {path} answered {status}")
        document: Json = json.loads(body)
        return document

    def decode(self, creates: list[tuple[str, Json]]) -> list[Json | None]:
        """What the server's Go types make of each object, sent as a dry run to its collection."""
        for number, (collection, body) in enumerate(creates):
            self.call("POST", f"{collection}?dryRun=All", body, agent=f"{PROBE_AGENT}/{number}")
        # An event is written just after its answer.
        time.sleep(1)
        events = [json.loads(line) for line in self.audit_log.read_text().splitlines()]
        decoded = {event["userAgent"]: event.get("requestObject") for event in events}
        return [decoded[f"{PROBE_AGENT}/{number}"] for number in range(len(creates))]

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            try:
                if self.call("GET", "/readyz")[0] == http.HTTPStatus.OK:
                    return
            except OSError:
                self.connection.close()
            time.sleep(0.5)
        raise RuntimeError(f"the API server was not ready in {START_SECONDS} s")


@contextmanager
def started(programs: Path) -> Iterator[ApiServer]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        token, port = secrets.token_hex(16), free_port()
        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        (folder / "audit.json").write_text(json.dumps(AUDIT_POLICY))
        make_certificate(folder)

        def start(program: str, options: str) -> None:
            process = subprocess.Popen([programs / program, *options.split()], cwd=folder, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)

        start(
            "etcd",
            f"""--data-dir=etcd --unsafe-no-fsync --listen-client-urls={etcd} --advertise-client-urls={etcd}
            --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}""",
        )
        start(
            "kube-apiserver",
            f"""--etcd-servers={etcd} --secure-port={port} --bind-address=127.0.0.1 --advertise-address=127.0.0.1
            --endpoint-reconciler-type=none --service-cluster-ip-range=127.96.0.0/16 --token-auth-file=tokens.csv
            --tls-cert-file=tls.crt --tls-private-key-file=tls.key --authorization-mode=RBAC
            --service-account-issuer=https://kubernetes.default.svc --service-account-key-file=tls.crt
            --service-account-signing-key-file=tls.key --audit-policy-file=audit.json --audit-log-path=audit.log""",
        )
        server = ApiServer(folder, port, token)
        server.wait_until_ready()
        yield server


def make_certificate(folder: Path) -> None:
    command = """openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout tls.key -out tls.crt
        -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"""
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port: int = listener.getsockname()[1]
        return port
