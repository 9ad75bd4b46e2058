"""Archives made in memory."""

import io
import tarfile
import zipfile


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def tar(files, *others, format=tarfile.PAX_FORMAT):
    """An uncompressed tar of names and contents, and then of entries that have no content."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=format) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(as_bytes(content))
            archive.addfile(entry, io.BytesIO(as_bytes(content)))
        for entry in others:
            archive.addfile(entry)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
