import bz2
import gzip
import io
import lzma
import os
import pickle
import random
import tarfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firth
from firth.errors import BadFile
from firth.io import archives, members
from firth.io.archives import zstd
from firth.io.files import File
from firth.io.folder import open_folder
from tests.packing import tar, zipped
from tests.support import read, write
from trainer.corpus import listing
from trainer.runtime.workspace import workspace

FILES = {"./b/2.txt": "A dog, ran", "./a.txt": "The cat sat."}
DOCUMENTS = [["the", "cat", "sat"], ["a", "dog", "ran"]]
VECTORS = "3 2\ntea 1 0\njam 0 1\ntoast 1 1\n"
PACKERS = {
    "c.tar": bytes,
    "c.tgz": gzip.compress,
    "c.TAR.BZ2": bz2.compress,
    "c.txz": lzma.compress,
    "c.tar.zst": zstd.compress,
    "c.txt.gz": gzip.compress,
    "download": gzip.compress,
}


def read_file(name, content, **options):
    return read(write(Path(name), content), **options)


@pytest.mark.parametrize("name", PACKERS)
def test_a_tar_is_read_like_a_folder(name, caplog):
    extras = {"./._a.txt": "x y", "./c.png": b"\x89PNG\0\0", "./empty": ""}
    assert read_file(name, PACKERS[name](tar(FILES | extras))) == DOCUMENTS
    assert f"hidden files in {name}: ._a.txt" in caplog.text
    assert f"{name}/c.png: it is binary" in caplog.text


@pytest.mark.parametrize("format", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_long_names_and_tables_in_every_tar_format(format):
    content = tar({f"{'é' * 45}/{'long' * 20}.csv": "id,text\n1,The cat sat.\n2,A dog ran\n"}, format=format)
    assert read_file("c.tar", content, field="text") == DOCUMENTS


def test_links_and_devices_are_not_followed_and_names_are_not_paths(caplog):
    outside = write(Path("outside.txt"), "secret words").absolute()
    specials = []
    for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, tarfile.CHRTYPE):
        entry = tarfile.TarInfo(f"special{kind.decode()}")
        entry.type = kind
        entry.linkname = str(outside)
        specials.append(entry)
    content = tar({"../up.txt": "The cat sat.", str(outside): "A dog, ran"}, *specials)
    assert read_file("in/c.tgz", gzip.compress(content)) == DOCUMENTS
    assert "special2, special1, special6, special3" in caplog.text
    assert outside.read_text() == "secret words"
    assert sorted(map(str, Path().rglob("*"))) == ["in", "in/c.tgz", "outside.txt"]


def test_joined_tars_are_all_read_and_the_later_of_one_name_counts():
    parts = [tar({"a.txt": "old text", "b.txt": "A dog, ran"}), tar({"a.txt": "The cat sat."})]
    assert read_file("c.tgz", b"".join(map(gzip.compress, parts))) == DOCUMENTS


@pytest.mark.parametrize("size", [515, 1024, 1100, 1540, 2048])
def test_a_tar_that_is_cut_short_is_refused(size):
    with pytest.raises(BadFile, match=r"c\.tar: the archive is cut short"):
        read_file("c.tar", tar(FILES, format=tarfile.GNU_FORMAT)[:size])


def test_a_damaged_header_does_not_just_end_a_tar():
    with pytest.raises(BadFile, match="damaged"):
        read_file("c.tar", tar(FILES).replace(b"./a.txt", b"./z.txt"))


wrappers = st.sampled_from(
    [
        lambda name, content: (f"{name}.gz", gzip.compress(content)),
        lambda name, content: ("in.zip", zipped({name: content})),
        lambda name, content: ("in.tar", tar({name: content})),
        lambda name, content: ("in.tar.zst", zstd.compress(tar({name: content}))),
    ]
)


@given(st.lists(wrappers, max_size=3))
@settings(max_examples=30)
def test_archives_and_compressed_files_nest(layers):
    name, content = "c.txt", b"The cat sat.\nA dog, ran\n"
    for wrap in layers:
        name, content = wrap(name, content)
    path = write(Path("folder", name), content)
    assert read("folder") == DOCUMENTS
    path.unlink()


def test_nesting_has_a_limit():
    content = "a b"
    for _ in range(archives.DEEPEST + 1):
        content = zipped({"in.zip": content})
    with pytest.raises(BadFile, match="inside 4 other archives"):
        read_file("c.zip", content)


def test_only_a_nameless_zip_is_known_by_its_content():
    assert read_file("download", zipped(FILES)) == DOCUMENTS
    assert not File.at(write(Path("c.npz"), zipped(FILES))).is_archive
    assert not File.at(write(Path("sheet"), zipped({"[Content_Types].xml": ""}))).is_archive


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: zstd.compress(tar({"a.txt": text * 4})),
        lambda text: tar({f"{n}.zst": zstd.compress(text) for n in range(4)}),
        lambda text: zipped({f"{n}.tzst": zstd.compress(tar({"a.txt": text})) for n in range(4)}),
    ],
    ids=["tar", "compressed members", "inner archives"],
)
def test_the_expansion_limit_holds_for_the_whole_archive(pack, monkeypatch):
    monkeypatch.setattr(archives, "FREE_EXPANSION", 4 << 20)
    with pytest.raises(BadFile, match="expands to over 250 times"):
        read_file("c", pack(b"a " * (1 << 20)))


def test_a_compressed_tar_is_unpacked_once_however_many_members_it_has(monkeypatch):
    numbers = random.Random(0).sample(range(1000), 1000)
    path = write(Path("c.tgz"), gzip.compress(tar({f"{n:03}": f"word{n} end" for n in numbers})))
    opened = []

    def counted(file):
        opened.append(file)
        return gzip.open(file)

    monkeypatch.setitem(archives.COMPRESSORS, ".gz", (b"\x1f\x8b", counted))
    assert read(path) == [[f"word{n}", "end"] for n in range(1000)]
    assert len(opened) == 2  # for its first bytes, and for the rest


def test_many_zips_are_not_all_kept_open(monkeypatch):
    monkeypatch.setattr(members, "OPEN_ZIPS", 3)
    monkeypatch.setattr(members._SharedZip, "_open", members.deque())
    files = [File.at(write(Path(f"{n}.zip"), zipped({"a": str(n)}))).members()[0] for n in range(9)]
    assert [int(file.head()) for file in files * 2] == [*range(9)] * 2
    assert sum(file.path.startswith(str(Path.cwd())) for file in psutil.Process().open_files()) == 3


def test_members_can_be_sent_to_a_worker():
    path = write(Path("c.tgz"), gzip.compress(tar({"a.txt": "one", "b.zip": zipped({"b.txt": "two"})})))
    with workspace(1, None) as work:
        sent = pickle.loads(pickle.dumps(listing.entries([str(path)], work)))
        assert [(entry.file.label, entry.file.head()) for entry in sent] == [
            ("c.tgz/a.txt", b"one"),
            ("c.tgz/b.zip/b.txt", b"two"),
        ]


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin"])
def test_import_finds_the_vector_file_in_a_tar(name):
    original = firth.read_vectors(write(Path("original"), VECTORS))
    firth.write_vectors(original, name)
    content = {name: Path(name).read_bytes(), f"._{name}": b"\0"}
    model = firth.read_vectors(write(Path(f"{name}.tar.gz"), gzip.compress(tar(content))))
    assert (model.words, model.vectors.tolist()) == (["tea", "jam", "toast"], [[1, 0], [0, 1], [1, 1]])
    with pytest.raises(BadFile, match=rf"holds more\.txt, {name}"):
        firth.read_vectors(write(Path("two.tar"), tar(content | {"more.txt": VECTORS})))


@pytest.mark.parametrize("use", [lambda pipe: read(pipe)[1][0], lambda pipe: firth.read_vectors(pipe).words[0]])
def test_a_tar_from_a_pipe(use):
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        pool.submit(Path("pipe").write_bytes, gzip.compress(tar({"v.txt": VECTORS})))
        assert use("pipe") == "tea"


def test_zstd_with_a_long_window():
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    content = packer.compress(b'{"body": "The cat sat."}\n{"body": "A dog, ran"}\n') + packer.flush()
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.open(io.BytesIO(content)).read(1)
    assert read_file("RC_2020-01.zst", content, field="body") == DOCUMENTS


@pytest.mark.parametrize("suffix", [".snappy.parquet", ""])
def test_a_parquet_folder_is_listed_as_pyarrow_lists_it(suffix):
    def part(name, text):
        table = pyarrow.table({"text": [text]})
        pyarrow.parquet.write_table(table, write(Path("data", name), ""))
        return table.schema

    schema = part(f"day=1/part-0{suffix}", "The cat sat.")
    part(f"day=2/part-0{suffix}", "A dog, ran")
    part("_staging/part-0.parquet", "not yet")
    part("_delta_log/010.checkpoint.parquet", "a checkpoint")
    for name in ("_metadata", "_common_metadata"):
        pyarrow.parquet.write_metadata(schema, f"data/{name}")
    for name in ("_SUCCESS", "._SUCCESS.crc", "day=1/.part-0.crc", "_delta_log/000.json", "_committed_42"):
        write(Path("data", name), '{"add": {}}')
    assert pyarrow.parquet.read_table("data")["text"].to_pylist() == ["The cat sat.", "A dog, ran"]
    assert read("data", field="text") == DOCUMENTS


def test_a_text_folder_keeps_names_that_start_with_an_underscore(caplog):
    for name, text in {"_notes.txt": "The cat sat.", "_posts/a.txt": "A dog, ran", "_SUCCESS": "x y", "z": ""}.items():
        write(Path("folder", name), text)
    with caplog.at_level("INFO", "firth"):
        assert read("folder") == DOCUMENTS
    assert "bookkeeping files in folder: _SUCCESS" in caplog.text


def test_archives_in_a_bucket(s3):
    folder = open_folder(f"s3://bucket/{uuid.uuid4().hex}")
    folder.put("a.tar", tar({"a.txt": "The cat sat."}))
    folder.put("b.tgz", gzip.compress(tar({"b.zip": zipped({"b.txt": "A dog, ran"})})))
    with workspace(2, None, scratch="s3://bucket/scratch") as work:
        found = listing.entries([folder.location], work)
        assert [entry.file.head() for entry in found] == [b"The cat sat.", b"A dog, ran"]
