"""Which cases of a test are for the full run alone."""

import pytest


def quick_only(cases, *quick):
    """All the cases as parameters, of which `make test` runs only those named."""
    return [pytest.param(case, marks=[] if case in quick else pytest.mark.full) for case in cases]
