"""Whether another process would compute the same numbers as this one."""

from collections.abc import Callable, Iterable

LIBRARIES = (
    "skewbench",
    "numpy",
    "scipy",
    "scikit-learn",
    "imbalanced-learn",
    "numba",
    "pandas",
    "pyarrow",
)
PATCHES_MAY_DIFFER = {"python", *LIBRARIES} - {"skewbench"}


def version_probe(packages: Iterable[str] = ()) -> Callable[[], dict[str, str]]:
    """For skewbench's own libraries, and the `packages` that plug-ins bring."""
    names = (*LIBRARIES, *packages)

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
    def release(name: str, version: str) -> list[str]:
        return version.split(".")[: 2 if name in PATCHES_MAY_DIFFER else None]

    return [
        f"{name} {theirs[name]} instead of {version}"
        for name, version in ours.items()
        if name in theirs and release(name, version) != release(name, theirs[name])
    ]
