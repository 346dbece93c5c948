import pickle
from pathlib import Path


def test_a_level_that_a_release_pickled_keeps_its_labels():
    level = pickle.loads(Path(__file__).with_name("level_b5f56fb.pickle").read_bytes())
    assert [level.label(face).names() for face in range(2)] == [("Yard",), ("Pond", "water")]
    assert level.matching("water").tolist() == level.unwalkable.tolist() == [False, True]
