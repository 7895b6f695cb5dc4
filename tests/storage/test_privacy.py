import pytest

from skewbench.storage.privacy import without_folders


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/a user/our study/k.json", "k.json"),
        ("cannot copy /tmp/a.csv to /srv/data/b.csv: full", "cannot copy a.csv to b.csv: full"),
        ('  File "/opt/my env/lib/base.py", line 3', '  File "base.py", line 3'),
        (r"no file C:\Users\A User\k.json", "no file k.json"),
        (r"No such file: 'C:\\Users\\me\\k.json'", "No such file: 'k.json'"),
        (r"see \\server\share\k.json", "see k.json"),
        ("a / b, 1/2/3, data/ours.csv, https://example.org/a/b", None),
    ],
)
def test_only_absolute_paths_lose_their_folders(text, expected):
    assert without_folders(text) == (expected or text)
