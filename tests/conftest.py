import os
import uuid

import pytest
from hypothesis import HealthCheck, settings

import firth
from tests.s3 import faulty_s3, s3_at
from tests.support import planted, write

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# For the processes that start from here, pytest's workers among them. Idle BLAS and OpenMP threads would spin.
os.environ.update(OMP_WAIT_POLICY="passive", OPENBLAS_THREAD_TIMEOUT="4")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test sees the user's store or credentials, or can reach a real S3."""
    for name in [name for name in os.environ if name.startswith(("FIRTH_", "AWS_"))]:
        del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID="dummy",
        AWS_SECRET_ACCESS_KEY="dummy-secret",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        AWS_ENDPOINT_URL="http://127.0.0.1:9",
        FIRTH_DOWNLOAD_DIR=str(tmp_path_factory.mktemp("downloads")),
        TMPDIR=str(tmp_path_factory.mktemp("tmp")),
    )


@pytest.fixture(scope="session")
def gensim():
    pytest.importorskip("gensim.test.utils")
    return pytest.importorskip("gensim")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def store(tmp_path):
    return firth.Store(tmp_path / "artifacts")


@pytest.fixture(scope="module")
def s3():
    with faulty_s3() as server, s3_at(server.url):
        yield server


@pytest.fixture
def bucket(s3):
    """An empty store on an S3 server that has no faults yet."""
    yield firth.Store(f"s3://bucket/{uuid.uuid4().hex}")
    s3.fault = None


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write(tmp_path_factory.mktemp("corpus") / "topics.txt", "\n".join(planted()) + "\n")


@pytest.fixture(scope="session")
def starter():
    return firth.load("starter")
