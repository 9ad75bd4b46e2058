"""The shipped proxy configuration, with real nginx and real servers, and the compose files."""

import re
import subprocess
import tomllib
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import httpx2
import yaml

from tests.support import BIN, ROOT, kill, load, nginx, process, run, serving, wait_for, write

QUERY = "/neighbors?word=sweden"


def wait_for_more(replies, count=50):
    enough = len(replies) + count
    wait_for(lambda: len(replies) > enough)


def compose_file(name):
    return yaml.safe_load((ROOT / name).read_text())["services"]


def test_a_rolling_restart_fails_no_request():
    with serving() as first, serving() as second, nginx(first, second) as proxy, ExitStack() as restarted:
        with load(proxy, QUERY) as replies:
            for api in (first, second):
                api.process.terminate()
                api.process.wait(30)
                wait_for_more(replies)
                restarted.enter_context(process(BIN / "firth", "serve", "--port", api.base_url.port, "--workers", 1))
                wait_for(lambda api=api: api.get("/readyz").is_success)
            wait_for_more(replies)
        assert {reply.status_code for reply in replies} == {200}


def test_a_replica_that_is_not_ready_fails_no_request():
    Path("empty").mkdir()
    with serving("--store", "empty") as unready, serving() as ready, nginx(unready, ready) as proxy:
        assert unready.get(QUERY).status_code == 503
        with load(proxy, QUERY) as replies:
            wait_for_more(replies)
        replies += [proxy.post("/analogy", json={"a": "man", "b": "king", "c": "woman"}) for _ in range(4)]
        assert {reply.status_code for reply in replies} == {200}


def test_a_request_that_every_replica_fails_starts_over_once_and_unchanged():
    seen = []

    class Flaky(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            if len(seen) == 2:
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")

    body = b"x" * 100_000
    with HTTPServer(("127.0.0.1", 0), Flaky) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        replica = SimpleNamespace(base_url=httpx2.URL(f"http://127.0.0.1:{server.server_port}"))
        with nginx(replica, prefix="/words/") as proxy:
            statuses = [proxy.post("/a%20b?word=c%2B%2B", content=body).status_code for _ in range(2)]
        server.shutdown()
    assert statuses == [200, 502]
    assert seen == [("/a%20b?word=c%2B%2B", body)] * 4


def test_nginx_logs_a_failure_without_its_words():
    with serving() as api, nginx(api) as proxy:
        assert proxy.get(QUERY).status_code == 200
        kill(api.process)
        assert proxy.get(QUERY, headers={"Referer": "http://127.0.0.1/?word=sweden"}).status_code == 502
        assert "sweden" not in proxy.process.log()
        wait_for(lambda: f'status=502 replicas="127.0.0.1:{api.base_url.port}' in proxy.process.log())
        assert "sweden" not in proxy.process.log()
        assert "status=200" not in proxy.process.log()


def test_compose_has_nginx_resolve_the_replicas_again(tmp_path):
    *shell, script = compose_file("deploy/compose.yml")["proxy"]["command"]
    setup, _ = script.replace("/etc/nginx", str(tmp_path)).split("exec nginx")
    write(Path("firth.conf"), (ROOT / "deploy/nginx.conf").read_text())
    Path("conf.d").mkdir()
    subprocess.run([*shell, setup], check=True)
    lines = [line.strip() for line in Path("conf.d/default.conf").read_text().splitlines()]
    assert [line for line in lines if line.endswith(" resolve;")] == [
        "server api-1:8000 max_fails=0 resolve;",
        "server api-2:8000 max_fails=0 resolve;",
    ]
    assert Path("conf.d/resolver.conf").read_text().startswith("resolver 127.0.0.11 valid=")


def test_compose_passes_secrets_only_if_they_are_set_and_takes_any_corpus_folder():
    single = compose_file("docker-compose.yml")
    replica = compose_file("deploy/compose.yml")["api-1"]["environment"]
    assert single["api"]["environment"]["FIRTH_API_KEY"] is None
    assert [replica[name] for name in ("FIRTH_API_KEY", "AWS_SESSION_TOKEN", "AWS_REGION")] == [None] * 3
    corpus = single["trainer"]["volumes"][-1]
    assert (corpus["type"], corpus["source"]) == ("bind", "${CORPUS:-./corpus}")


def test_trainers_have_their_extras_and_keep_their_caches():
    extras = set(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]) - {"dev"}
    single, with_s3 = (compose_file(name)["trainer"] for name in ("docker-compose.yml", "deploy/compose.yml"))
    assert set(re.findall(r"\w+", with_s3["build"]["args"]["EXTRAS"])) == extras
    assert set(re.findall(r"\w+", single["build"]["args"]["EXTRAS"])) == extras - {"s3", "cluster"}

    image = dict(re.findall(r"(\w+)=(/data/\S+)", (ROOT / "Dockerfile").read_text()))
    assert {str(Path(image[name]).parent) for name in ("HF_HOME", "NUMBA_CACHE_DIR")} == {"/data/cache"}
    assert (single["volumes"][0], with_s3["volumes"]) == ("data:/data", ["training:/data/cache"])


def test_the_kubernetes_job_gives_real_commands_a_lasting_cache():
    *_, claim, job = yaml.safe_load_all((ROOT / "deploy/kubernetes.yml").read_text())
    pod = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    assert pod["volumes"] == [{"name": "cache", "persistentVolumeClaim": {"claimName": claim["metadata"]["name"]}}]
    for step in [*pod["initContainers"], *pod["containers"]]:
        assert step["volumeMounts"] == [{"name": "cache", "mountPath": "/data/cache"}]
        assert "not a model name" in run(*step["args"], "--name", "../m", status=1).stderr
