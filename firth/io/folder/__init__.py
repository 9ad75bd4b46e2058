"""A folder on this machine or in a bucket, with the few operations that a store and a scratch space need."""

from firth.io.folder.base import Folder, Lease
from firth.io.folder.local import LocalFolder
from firth.io.locations import Location, is_url

__all__ = ["Folder", "Lease", "LocalFolder", "open_folder"]


def open_folder(location: Location, patient: bool = True) -> Folder:
    """The folder at a path or URL. A remote one retries what fails, unless it is not `patient`."""
    if not is_url(location) or str(location).startswith(("file://", "local://")):
        return LocalFolder(location)
    from firth.io.folder.remote import RemoteFolder

    return RemoteFolder(location, patient)
