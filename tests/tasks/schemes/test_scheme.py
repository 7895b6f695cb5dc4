import numpy as np
import pytest

from skewbench.storage.datasets.dataset import Role, Split
from skewbench.tasks.schemes.scheme import Rows
from skewbench.tasks.schemes.within import Within


class LastTwo(Within):
    def draw(self, rows, seed):
        return [Split(np.arange(4), np.array([4, 5]))]


@pytest.mark.parametrize("role", [Role.COPY, Role.GROUP])
def test_a_new_scheme_trains_on_no_copy_or_group_of_a_tested_row(role):
    rows = Rows(np.array([0, 1] * 3), {role: np.array([0, 1, 2, 3, 2, 4])})
    (split,) = LastTwo().splits(rows, 0)
    assert split.train.tolist() == [0, 1, 3]
    assert split.test.tolist() == [4, 5]
