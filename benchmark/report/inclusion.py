"""Where each file that the user includes goes in a package. None takes the place of another."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path, PurePosixPath

from skewbench.scores.repetition import Files
from skewbench.storage.errors import InputError


class Inclusion:
    """A file that the experiments need is known by its content, and goes where they look for it."""

    def __init__(self, files: Sequence[Path], wanted: Files) -> None:
        self.needed: dict[str, Path] = {}  # by place
        self.others: list[Path] = []
        for file in {file.resolve(): file for file in files}.values():
            sha = _sha256(file)
            places = [place for place, wanted_sha in wanted.items() if wanted_sha == sha]
            self.needed |= dict.fromkeys(places, file)
            if not places:
                self.others.append(file)
        for file in list(self.others):
            self._match_by_name(file, wanted)
        self.lacking = [place for place in wanted if place not in self.needed]

    def _match_by_name(self, file: Path, wanted: Files) -> None:
        """That is all there is to go by for a DataFrame, which had no file."""
        places = [place for place in wanted if PurePosixPath(place).name == file.name]
        open_places = [place for place in places if place not in self.needed]
        if unhashed := [place for place in open_places if wanted[place] is None]:
            self.needed[unhashed[0]] = file
            self.others.remove(file)
        elif open_places:
            raise InputError(
                f"{file} has changed since the run, so it would not give these results."
            )

    def places_of_others(self, taken: Iterable[str]) -> dict[str, Path]:
        """Beside the experiments where the name is free, and otherwise in a numbered folder."""
        # Windows and macOS would unpack names that differ only in case into one file.
        tops = {place.partition("/")[0].casefold() for place in taken}
        places = {}
        for file in self.others:
            place = file.name
            if place.casefold() in tops:
                folder = next(name for n in count(1) if (name := f"included-{n}") not in tops)
                place = f"{folder}/{file.name}"
            places[place] = file
            tops.add(place.partition("/")[0].casefold())
        return places


def _sha256(file: Path) -> str:
    if not file.is_file():
        raise InputError(f"{file}: no such file to include.")
    try:
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
