"""The input files, and any parts of the user's own, as they were when a sweep began.

Every setting, here or on a worker, reads copies. So an edit in mid-sweep changes no row, and the
digests that guard a resume are those of the bytes that were really read.
"""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nashfleet.core.limits import require_memory
from nashfleet.formats.files import make_folder, written_whole
from nashfleet.formats.inputs import Keeper
from nashfleet.scenarios.own_parts import Origin


@dataclass(frozen=True)
class Snapshot:
    digests: dict[str, str]  # by the path that readers ask for
    contents: dict[str, bytes]  # by digest
    origins: Mapping[str, Origin]

    @classmethod
    def of(cls, paths: Iterable[Path], origins: Mapping[str, Origin]) -> "Snapshot":
        """Of those that can be read. The others fail the settings that name them."""
        digests, contents = {}, {}
        for path in sorted(paths):
            with suppress(OSError, ValueError):
                require_memory(3 * path.stat().st_size, f"a copy of {path}", "use a smaller file")
                data = path.read_bytes()
                digests[str(path)] = hashlib.sha256(data).hexdigest()
                contents[digests[str(path)]] = data
        return cls(digests, contents, origins)

    def unpack(self, folder: Path) -> Keeper:
        """Put the copies in a folder, and give the keeper that hands them out, and nothing else."""
        make_folder(folder)
        for digest, data in self.contents.items():
            if not (folder / digest).exists():
                with written_whole(folder / digest) as copy:
                    copy.write(data)
        return lambda path: folder / self.digests.get(str(path), "missing")
