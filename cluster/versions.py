"""Whether another process would compute the same numbers as this one."""

from collections.abc import Callable

LIBRARIES = ("skewbench", "numpy", "scipy", "scikit-learn", "imbalanced-learn", "numba", "pandas", "pyarrow")


def version_probe() -> Callable[[], dict[str, str]]:
    names = LIBRARIES

    # Nested, so that it travels whole and runs where skewbench is not installed.
    def probe() -> dict[str, str]:
        import platform
        from importlib import metadata

        found = {"python": platform.python_version()}
        for name in names:
            try:
                found[name] = metadata.version(name)
            except metadata.PackageNotFoundError:
                found[name] = "none"
        return found

    return probe


def differences(ours: dict[str, str], theirs: dict[str, str]) -> list[str]:
    """skewbench must be the same. For the libraries, a different patch release is let through."""

    def release(name: str, version: str) -> list[str]:
        return version.split(".")[: None if name == "skewbench" else 2]

    return [
        f"{name} {theirs[name]} instead of {own}"
        for name, own in ours.items()
        if name in theirs and release(name, own) != release(name, theirs[name])
    ]
