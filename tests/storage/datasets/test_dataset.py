import pickle

import pandas as pd

from support.tables import modules, read


def test_workers_get_the_same_content_and_nothing_of_its_origin():
    frame = modules().assign(team=[*"abcd"] * 30, fold=[0, 1, 2] * 40, file_name=range(120))
    pd.concat([frame, frame[:9]]).to_csv("private.csv", index=False)
    dataset = read({"path": "private.csv", "name": "ours"}, group="team", fold_column="fold")
    sent = pickle.dumps(dataset.for_workers())
    assert pickle.loads(sent).fingerprint == dataset.fingerprint
    assert pickle.loads(sent).roles.keys() == dataset.roles.keys()
    for text in (b"private.csv", b"file_name", b"bug"):
        assert text in pickle.dumps(dataset)
        assert text not in sent
