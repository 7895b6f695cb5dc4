"""Estimators that misbehave on request, or tell what they were given."""

import ctypes
import os
import signal
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import GaussianNB


class Debug(ClassifierMixin, BaseEstimator):
    """Naive Bayes after some `fault`, unless the file `unless` exists.

    It notes each fit in `log`.
    """

    def __init__(self, fault=None, seconds=0.0, unless=None, log=None, only_rows=None):
        self.fault = fault
        self.seconds = seconds
        self.unless = unless
        self.log = log
        self.only_rows = only_rows

    def fit(self, X, y):
        if self.log:
            with open(self.log, "a") as file:
                file.write(f"{os.getpid()}\n")
        if self.only_rows in (None, len(X)) and not (self.unless and Path(self.unless).exists()):
            time.sleep(self.seconds)
            FAULTS[self.fault](X)
        self.model_ = GaussianNB().fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X)

    def predict_proba(self, X):
        return self.model_.predict_proba(X)


class Unseeded(GaussianNB):
    def fit(self, X, y):
        self.drawn_ = np.random.random()
        return super().fit(X, y)


class Idle:
    def fit_resample(self, X, y):
        return X[::-1], y[::-1]


def _raise(X):
    raise RuntimeError("asked to fail")


def _hoard(X):
    held = np.ones(2**27)
    time.sleep(60 * held[0])


FAULTS = {
    None: lambda X: None,
    "raise": _raise,
    "segfault": lambda X: ctypes.string_at(0),
    "killed": lambda X: os.kill(os.getpid(), signal.SIGKILL),
    "exit": lambda X: os._exit(3),
    "hang": lambda X: ctypes.PyDLL(None).sleep(3600),  # native, and holding the interpreter's lock
    "hoard": _hoard,
    "scribble": lambda X: X.fill(1.5) or X.__setitem__((0, 0), 0),
    "print": lambda X: print("chatter"),
}


class Nearest:
    """A transfer that keeps the one data set whose mean size is nearest."""

    def fit_transfer(self, X, y, sources, X_tested):
        gaps = [
            abs(X[sources == source, 0].mean() - X_tested[:, 0].mean())
            for source in range(sources.max() + 1)
        ]
        self.sample_indices_ = np.flatnonzero(sources == np.argmin(gaps))
        return X[self.sample_indices_], y[self.sample_indices_]
