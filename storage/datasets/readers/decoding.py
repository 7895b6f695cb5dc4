"""From a file's bytes to its text."""

from skewbench.storage.errors import InputError


def decode(origin: str, content: bytes, encoding: str | None) -> str:
    """With no `encoding`, it is that of a byte order mark, or else UTF-8, or else Windows-1252."""
    if encoding is None:
        from bs4.dammit import UnicodeDammit

        guess = UnicodeDammit(bytes(content), user_encodings=["utf-8", "windows-1252"])
        return guess.unicode_markup or ""
    try:
        return str(content, encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise InputError(
            f"{origin}, line {line}: the text is not {encoding}, as --encoding says."
        ) from None
    except LookupError:
        raise InputError(f'{origin}: there is no encoding "{encoding}".') from None
