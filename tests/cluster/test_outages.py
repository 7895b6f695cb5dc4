"""A store on the S3 server, reached through a relay that the tests cut."""

import os
import subprocess
import sys
import uuid
from urllib.parse import urlparse

import fsspec
import pyarrow as pa
import pytest

from skewbench import Results
from skewbench.storage.errors import InputError, RunError
from skewbench.storage.results import files, lock, naming
from skewbench.storage.results.files import Files, parquet_bytes
from skewbench.storage.results.store import Store
from support.processes import slow_experiment, undisturbed, until
from support.relay import UNAVAILABLE, Relay
from support.tables import assert_same_store, modules, run

pytestmark = pytest.mark.full

# The libraries try again by themselves, which would only make each outage here take longer.
IMPATIENT_COMMAND = """
import s3fs
from skewbench.cli import main
from skewbench.storage.results import files

s3fs.S3FileSystem.retries, files.OUTAGE_SECONDS = 1, {seconds}
main()
"""
ROWS = pa.table({"row": range(1000)})
BYTES_OF_A_FILE = "Range: bytes="
REQUESTS = {
    "exists": lambda store: store.files.exists("rows.parquet"),
    "listing": lambda store: store.files.listing(""),
    "read": lambda store: store.files.read("rows.parquet"),
    "tables": lambda store: store.read("rows.parquet"),
    "write": lambda store: store.files.write("rows.parquet", parquet_bytes(ROWS)),
    "remove": lambda store: store.files.remove("other"),
    "store exists": Store.exists,
    "lost manifest": Store.check_manifest_was_not_lost,
}


@pytest.fixture
def relay(monkeypatch):
    import s3fs

    server = urlparse(os.environ["AWS_ENDPOINT_URL"])
    assert server.hostname == "127.0.0.1"
    with Relay(server.port) as relay:
        monkeypatch.setenv("AWS_ENDPOINT_URL", relay.url)
        monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
        monkeypatch.setattr(s3fs.S3FileSystem, "retries", 1)
        s3fs.S3FileSystem.clear_instance_cache()
        yield relay
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture
def url(relay):
    # One bucket for all, since the server sets disk space aside for each.
    fsspec.filesystem("s3").makedirs("outages", exist_ok=True)
    return f"s3://outages/{uuid.uuid4().hex}"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(files, "OUTAGE_SECONDS", 0.3, raising=False)


@pytest.fixture
def store(url):
    Files(url).write("rows.parquet", parquet_bytes(ROWS))
    return url


def command(*arguments, patience):
    code = IMPATIENT_COMMAND.format(seconds=patience)
    words = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, timeout=200)


def assert_told_of_the_outage(done):
    assert "Traceback" not in done.stderr
    assert "cannot reach the store" in done.stderr
    assert done.returncode == 1


@pytest.mark.parametrize("name", REQUESTS)
def test_a_request_waits_out_a_short_outage(relay, store, name):
    undisturbed_answer = REQUESTS[name](Store(store))
    relay.cut(0.5)
    assert REQUESTS[name](Store(store)) == undisturbed_answer


@pytest.mark.parametrize("last_words", [b"", UNAVAILABLE], ids=["dropped", "503"])
@pytest.mark.parametrize("name", REQUESTS)
def test_a_long_outage_is_no_missing_file_or_empty_store(relay, store, impatient, name, last_words):
    relay.last_words = last_words
    relay.cut()
    with pytest.raises(RunError, match="cannot reach the store"):
        REQUESTS[name](Store(store))


def test_a_file_is_read_whole_through_a_short_outage(relay, store):
    relay.cut_at(BYTES_OF_A_FILE, 0.5)
    assert Store(store).read("rows.parquet") == ROWS


def test_an_outage_within_a_file_is_no_damage(relay, store, impatient):
    relay.cut_at(BYTES_OF_A_FILE)
    with pytest.raises(RunError, match="cannot reach the store"):
        Store(store).read("rows.parquet")


def test_a_refused_read_is_no_damage_and_no_outage(relay, store):
    relay.last_words = UNAVAILABLE.replace(b"503 Service Unavailable", b"403 Forbidden")
    relay.cut_at(BYTES_OF_A_FILE)
    with pytest.raises(InputError, match="cannot use the store"):
        Store(store).read("rows.parquet")


def query_with_outage(relay, url, monkeypatch, seconds):
    """The outage begins when Arrow opens the file, which is after its schema was read."""
    run(datasets=modules(120), classifiers="naive-bayes", balancers="none", folds=2, store=url)
    schema = Files.schema

    def then_cut(self, name):
        found = schema(self, name)
        if name.startswith("predictions"):
            relay.cut_at(f"HEAD /{url.removeprefix('s3://')}/{name}", seconds)
        return found

    monkeypatch.setattr(Files, "schema", then_cut)
    return Results(url).query("select score from predictions")


def test_a_query_waits_out_a_short_outage(relay, url, monkeypatch):
    assert len(query_with_outage(relay, url, monkeypatch, 0.5)) == 120


def test_a_long_outage_is_no_fault_of_the_query(relay, url, monkeypatch, impatient):
    with pytest.raises(RunError, match="cannot reach the store"):
        query_with_outage(relay, url, monkeypatch, None)


def test_the_heart_beats_again_after_an_outage(relay, url, monkeypatch):
    monkeypatch.setattr(lock, "HEARTBEAT_SECONDS", 0.05)
    held = lock.Lock(Files(url), naming.new_run())
    held.acquire()
    relay.cut(1)
    until(lambda: not relay.is_cut)
    first = held.files.read(held.name)
    assert until(lambda: held.files.read(held.name) != first, 5)
    held.release()


def test_an_outage_does_not_make_a_live_run_seem_dead(relay, url, monkeypatch):
    monkeypatch.setattr(lock, "PATIENCE_SECONDS", 3)
    monkeypatch.setattr(lock.socket, "gethostname", lambda: uuid.uuid4().hex)
    first, second = (lock.Lock(Files(url), naming.new_run()) for _ in range(2))
    first.acquire()
    read = second.files.read

    def read_then_cut(name):
        monkeypatch.setattr(second.files, "read", read)
        content = read(name)
        relay.cut(3.5)
        return content

    monkeypatch.setattr(second.files, "read", read_then_cut)
    with pytest.raises(InputError, match="is running an experiment"):
        second.acquire()
    first.release()


def test_a_run_outlives_a_short_outage(relay, url):
    arguments = slow_experiment(0.1)
    relay.cut_at("/incoming/", 3)
    done = command(*arguments, "--store", url, "--workers", 1, patience=30)
    assert done.returncode == 0, done.stderr
    assert_same_store(url, undisturbed(arguments))


@pytest.mark.parametrize("moment", ["/incoming/", "POST /{}/results/", "DELETE /{}/locks/"])
def test_a_long_outage_ends_a_run_that_the_same_command_finishes(relay, url, moment):
    arguments = [*slow_experiment(0), "--workers", 0]
    relay.cut_at(moment.format(url.removeprefix("s3://")))
    done = command(*arguments, "--store", url, patience=1)
    assert_told_of_the_outage(done)
    assert "To resume" in done.stderr
    relay.mend()
    assert command(*arguments, "--store", url, patience=1).returncode == 0
    run("slow.toml", "reference")
    assert_same_store(url, "reference")


@pytest.mark.parametrize("words", [["summary"], ["status"], ["query", "from results"]], ids=str)
def test_an_analysis_tells_of_a_long_outage(relay, url, words):
    run(datasets=modules(), folds=2, store=url)
    relay.cut_at(BYTES_OF_A_FILE)
    assert_told_of_the_outage(command(words[0], url, *words[1:], patience=0.3))
