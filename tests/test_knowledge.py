import pytest

from andrey import InputError, Knowledge
from andrey.knowledge import FORBIDDEN, FREE, REQUIRED


def test_rules_follow_tiers_and_edges():
    known = Knowledge(tiers=[["a"], ["b"]], required=[("c", "b")], forbidden=[("a", "c")])
    assert known.rules(["a", "b", "c"]).tolist() == [
        [FREE, FREE, FORBIDDEN],
        [FORBIDDEN, FREE, FORBIDDEN],
        [FREE, REQUIRED, FREE],
    ]


@pytest.mark.parametrize(
    ("keywords", "reason"),
    [
        ({"tiers": [["a"], ["b", "a"]]}, "two tiers"),
        ({"tiers": ["ab", "c"]}, "must look like"),
        ({"required": ("ab", "cd")}, "must look like"),
        ({"required": [("a", "a")]}, "two columns"),
        ({"forbidden": [("a", "b", "c")]}, "two columns"),
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "both required and forbidden"),
        ({"required": [("a", "b"), ("b", "c"), ("c", "a")]}, "cycle"),
        ({"tiers": [["a"], ["b"]], "required": [("b", "a")]}, "earlier tier"),
        ({"tiers": [["a"], ["b"]], "required": [("b", "c"), ("c", "a")]}, "earlier tier"),
    ],
)
def test_contradictions_and_wrong_shapes_are_errors(keywords, reason):
    with pytest.raises(InputError, match=reason):
        Knowledge(**keywords)


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(InputError, match=r"'rian' \(did you mean 'rain'"):
        Knowledge(tiers=[["rian"]]).rules(["rain", "crop"])


def test_the_file_form(tmp_path):
    path = tmp_path / "known.toml"
    path.write_bytes(b'\xef\xbb\xbftiers = [["a"], ["b"]]\r\nforbidden = [["a", "b"]]\r\n')
    assert Knowledge.read(path) == Knowledge(tiers=[["a"], ["b"]], forbidden=[("a", "b")])
    for text, reason in [("tier = []", "the keys are"), ("[", "not a TOML"), ("tiers = 3", "like")]:
        path.write_text(text)
        with pytest.raises(InputError, match=reason):
            Knowledge.read(path)
