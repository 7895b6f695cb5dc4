"""Names as a reader expects them in a sentence, a figure or a report."""

from skewbench.tasks.metrics import METRICS


def metric_label(name: str) -> str:
    label = METRICS[name].label if name in METRICS else ""
    return label or name.replace("_", " ")


def in_a_list(words: list[str], last_joint: str = "and") -> str:
    return f" {last_joint} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]
