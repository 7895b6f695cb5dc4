from dataclasses import dataclass

from skewbench.tasks.methods.options import ClassifierOptions


@dataclass(frozen=True)
class MoreOptions(ClassifierOptions):
    first_features: int | None = None
    shuffle: bool = True


def test_an_option_is_in_use_when_it_leaves_its_default_even_for_zero_or_false():
    assert MoreOptions().in_use() == {}
    chosen = {"first_features": 0, "shuffle": False}
    assert MoreOptions(**chosen).in_use() == chosen
