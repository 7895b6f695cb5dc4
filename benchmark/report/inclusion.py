"""Where each file that the user includes goes in a package. None takes the place of another."""

from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path, PurePosixPath

from skewbench.scores.repetition import FileHashes
from skewbench.storage.digests import file_sha256
from skewbench.storage.errors import InputError


class Inclusion:
    """A file that the experiments need is known by its content, and goes where they look for it."""

    def __init__(self, files: Sequence[Path], wanted: FileHashes) -> None:
        self.needed: dict[str, Path] = {}  # by path
        self.others: list[Path] = []
        for file in {file.resolve(): file for file in files}.values():
            sha = _sha256(file)
            paths = [path for path, wanted_sha in wanted.items() if wanted_sha == sha]
            self.needed |= dict.fromkeys(paths, file)
            if not paths:
                self.others.append(file)
        for file in list(self.others):
            self._match_by_name(file, wanted)
        self.lacking = [path for path in wanted if path not in self.needed]

    def _match_by_name(self, file: Path, wanted: FileHashes) -> None:
        """That is all there is to go by for a DataFrame, which had no file."""
        paths = [path for path in wanted if PurePosixPath(path).name == file.name]
        open_paths = [path for path in paths if path not in self.needed]
        if unhashed := [path for path in open_paths if wanted[path] is None]:
            self.needed[unhashed[0]] = file
            self.others.remove(file)
        elif open_paths:
            raise InputError(
                f"{file} has changed since the run, so it would not give these results."
            )

    def paths_of_others(self, taken: Iterable[str]) -> dict[str, Path]:
        """Beside the experiments where the name is free, and otherwise in a numbered folder."""
        # Windows and macOS would unpack names that differ only in case into one file.
        tops = {path.partition("/")[0].casefold() for path in taken}
        paths = {}
        for file in self.others:
            path = file.name
            if path.casefold() in tops:
                folder = next(name for n in count(1) if (name := f"included-{n}") not in tops)
                path = f"{folder}/{file.name}"
            paths[path] = file
            tops.add(path.partition("/")[0].casefold())
        return paths


def _sha256(file: Path) -> str:
    if not file.is_file():
        raise InputError(f"{file}: no such file to include.")
    try:
        return file_sha256(file)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
