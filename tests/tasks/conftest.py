import pytest


@pytest.fixture(autouse=True)
def array_api_checks(monkeypatch):
    """scikit-learn skips one of its estimator checks without this."""
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
