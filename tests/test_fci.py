import contextlib
import io

import numpy as np
import plain
import pytest
from causallearn.search.ConstraintBased.FCI import fci as peer_fci

import andrey
from andrey import GraphStructure, InputError, Knowledge
from andrey.data import load_dataset, read_table, simulate
from andrey.methods.constraints import tested
from andrey.methods.fci import distant
from andrey.methods.fci.separators import Separators
from andrey.metrics import score
from andrey.tables.conversion import as_table

BOTH = pytest.mark.parametrize("method", [andrey.fci, andrey.gfci])
RULES = ["maxp", "majority", "conservative", "sepsets"]
TEXTBOOK = {"alpha": 0.05, "collider_rule": "sepsets"}


def with_oracle(method, arrows, seen, rng, **params):
    """Rows from the model itself, but too few for GFCI's score search to be right."""
    weights = arrows * rng.uniform(0.3, 1, arrows.shape)
    values = rng.normal(size=(60, len(arrows))) @ np.linalg.inv(np.eye(len(arrows)) - weights)
    return method(values[:, :seen], indep_test=plain.oracle(arrows), **params)


def true_pag(arrows, seen):
    return plain.as_graph(arrows).to_pag(hidden=[f"x{v}" for v in range(seen, len(arrows))])


def model(text, seen):
    """Arrows from pairs of letters, of which the first `seen` of the alphabet are observed."""
    pairs = [[ord(letter) - ord("a") for letter in pair] for pair in text.split()]
    arrows = np.zeros((np.max(pairs) + 1,) * 2, bool)
    arrows[tuple(np.transpose(pairs))] = True
    return arrows, seen


# a and e are separated only by a set that holds c, which is adjacent to neither.
NEEDS_A_DISTANT_VARIABLE = model("bf fe dg ga cb cd ha hb id ie", 7)


def confounded_model(rng):
    seen, hidden = int(rng.integers(4, 9)), int(rng.integers(1, 4))
    arrows = plain.random_dag(rng, seen + hidden, rng.uniform(0.15, 0.4))
    for v in range(seen, seen + hidden):
        if rng.random() < 0.7:
            arrows[:, v] = arrows[v] = False
            arrows[v, rng.choice(seen, 2, replace=False)] = True
    return arrows, seen


@BOTH
@pytest.mark.parametrize("models", [150, pytest.param(2000, marks=pytest.mark.slow)])
def test_an_oracle_gives_the_true_pag(method, models):
    rng = np.random.default_rng(0)
    for trial in range(models):
        arrows, seen = confounded_model(rng)
        result = with_oracle(method, arrows, seen, rng, collider_rule=RULES[trial % 4])
        assert result.structure == true_pag(arrows, seen)
        assert result.metadata["conflicts"] == []


@pytest.fixture
def without_shortcut(monkeypatch):
    """The second look at doubtful edges finds most distant separators before FCI+ is asked."""
    monkeypatch.setattr(distant._Search, "_blankets", lambda *_: [])


@BOTH
@pytest.mark.usefixtures("without_shortcut")
def test_edges_that_only_distant_variables_separate(method):
    """Random models hardly ever have one, so these grow around two small ones that do."""
    rng = np.random.default_rng(1)
    needed = 0
    for trial in range(200):
        core, core_seen = [NEEDS_A_DISTANT_VARIABLE, model("be da cb cd fa fb gd ge", 5)][trial % 2]
        extra = int(rng.integers(3))
        arrows, seen = np.pad(core, (extra, 0)), core_seen + extra
        for a, b in rng.integers(len(arrows), size=(rng.integers(6), 2)):
            arrows[a, b] = True
            arrows[a, b] = plain.is_acyclic(arrows)
        order = [*rng.permutation(seen), *range(seen, len(arrows))]
        arrows = arrows[np.ix_(order, order)]
        truth = true_pag(arrows, seen)
        assert with_oracle(method, arrows, seen, rng).structure == truth
        needed += with_oracle(andrey.pc, arrows, seen, rng).structure.skeleton() != truth.skeleton()
    assert needed > 80


@BOTH
@pytest.mark.parametrize(
    ("arrows", "seen", "expected"),
    [
        (*model("ab ac bc bd cd ce de", 5), {(0, 1): (3, 3), (1, 2): (3, 3), (3, 4): (3, 3)}),
        (*model("bc bd be ca cd da ea", 5), {(2, 0): (1, 2), (3, 0): (1, 2)}),
        (*model("ba bd ca cb da", 4), {(1, 0): (3, 2)}),
        (*NEEDS_A_DISTANT_VARIABLE, {(0, 4): (0, 0)}),
    ],
)
def test_models_that_causal_learn_gets_wrong(method, arrows, seen, expected):
    found = with_oracle(method, arrows, seen, np.random.default_rng(0)).structure
    assert found == true_pag(arrows, seen)
    marks = found.to_numpy()
    assert {(a, b): (marks[a, b], marks[b, a]) for a, b in expected} == expected


@BOTH
def test_a_distant_separator_is_found_from_data(method):
    arrows, seen = NEEDS_A_DISTANT_VARIABLE
    rng = np.random.default_rng(0)
    weights = arrows * rng.uniform(0.8, 1.2, arrows.shape)
    values = (rng.normal(size=(200_000, 9)) @ np.linalg.inv(np.eye(9) - weights))[:, :seen]
    assert andrey.pc(values).structure.to_numpy()[0, 4]
    assert method(values, alpha=0.001).structure == true_pag(arrows, seen)


@pytest.mark.usefixtures("without_shortcut")
def test_a_limit_that_cuts_the_search_short_is_reported(monkeypatch):
    rng = np.random.default_rng(0)
    shallow = with_oracle(andrey.fci, *NEEDS_A_DISTANT_VARIABLE, rng, max_depth=2)
    assert "more than 2 variables" in shallow.metadata["notes"][0]
    monkeypatch.setattr(distant, "MOST_SETS", 0)
    cut = with_oracle(andrey.fci, *NEEDS_A_DISTANT_VARIABLE, rng)
    assert "('x0', 'x4'), so their edges may be false" in cut.metadata["notes"][0]


@BOTH
def test_true_tiers_add_only_true_marks(method):
    rng = np.random.default_rng(2)
    gained = 0
    for _ in range(150):
        arrows, seen = confounded_model(rng)
        dag = plain.as_graph(arrows)
        mag = dag.to_mag(hidden=dag.labels[seen:]).to_numpy()
        depth = np.linalg.matrix_power(arrows | np.eye(len(arrows), dtype=bool), 12).sum(axis=0)
        names = [f"x{v}" for v in np.argsort(depth[:seen])]
        known = Knowledge(tiers=[names[:2], names[2:4], names[4:]])
        found = with_oracle(method, arrows, seen, rng, knowledge=known).structure.to_numpy()
        without = true_pag(arrows, seen).to_numpy()
        assert np.array_equal(found[found != 3], mag[found != 3])
        assert np.all(without[found == 3] == 3)
        gained += np.sum(found != without)
    assert gained > 100


@BOTH
def test_a_tier_puts_an_arrowhead_and_no_tail(method):
    frame = plain.farm()[["crop", "price"]]
    result = method(frame, knowledge=Knowledge(tiers=[["price"], ["crop"]]))
    assert result.structure.edges() == [("price", "o->", "crop")]
    assert "Ruled out: b causes a" in str(result)


@BOTH
def test_the_hidden_cause_sample(method, inputs):
    table = read_table(inputs / "hidden_cause.csv")
    found = method(table, knowledge=Knowledge(tiers=[["early"], ["late"]])).structure
    assert found.edges() == [("early", "o->", "late")]


@BOTH
def test_contradictory_tests_still_give_a_true_equivalence_class(method):
    conflicts = 0
    for seed in range(120):
        table = simulate("latent_gauss_er", d=14, n=100, degree=4, seed=seed).table
        result = method(table, collider_rule=RULES[seed % 4], alpha=0.2 if seed % 3 else None)
        assert result.structure.defect is None
        assert result.structure.is_equivalence_class()
        conflicts += len(result.metadata["conflicts"])
    assert conflicts > 0


@pytest.mark.parametrize("seed", range(10))
def test_the_compiled_test_agrees_with_one_regression_per_test(seed):
    values = simulate(
        "latent_gauss_er", d=11, degree=3, n=2000, weights=(0.3, 1), seed=seed
    ).table.values
    slow = andrey.fci(values, indep_test=plain.fisher_z(values)).structure
    assert andrey.fci(values).structure.skeleton() == slow.skeleton()


@pytest.mark.slow
def test_the_textbook_settings_do_as_well_as_causal_learn():
    sachs = load_dataset("sachs")
    assert score(andrey.fci(sachs.table, **TEXTBOOK), sachs.truth)["shd_endpoint"] == 20
    ours, theirs = [], []
    for seed in range(100):
        dataset = simulate("latent_gauss_er", d=20, seed=seed)
        with contextlib.redirect_stdout(io.StringIO()):
            marks = peer_fci(dataset.table.values, "fisherz", 0.05, show_progress=False)[0].graph
        peer = GraphStructure.from_numpy(np.array([0, 2, 3, 1])[marks], kind="pag", validate=False)
        theirs.append(score(peer, dataset.truth)["shd_endpoint"])
        ours.append(score(andrey.fci(dataset.table, **TEXTBOOK), dataset.truth)["shd_endpoint"])
    assert np.mean(ours) <= np.mean(theirs)
    assert np.median(ours) <= np.median(theirs)


@pytest.mark.parametrize("d", [100, 400])
def test_the_defaults_beat_the_empty_graph_by_far(d):
    datasets = [simulate("latent_gauss_er", d=d, seed=seed) for seed in range(3)]
    for params, most in [({"method": "fci"}, 0.5), ({"hidden": True}, 0.35)]:
        scores = [score(andrey.fit(one.table, **params), one.truth) for one in datasets]
        assert np.median([s["shd_endpoint"] / s["empty_shd_endpoint"] for s in scores]) <= most


def test_hidden_chooses_gfci_and_refuses_other_kinds(run):
    assert "Method: gfci" in run("fit", "--dataset", "sachs", "--hidden").stdout
    with pytest.raises(InputError, match="assumes that no cause is hidden"):
        andrey.fit(plain.farm(), method="pc", hidden=True)


def test_gfci_ends_on_hubs():
    rng = np.random.default_rng(0)
    hub = rng.normal(size=(2000, 1))
    children = hub * np.linspace(0.5, 1, 60) + rng.normal(size=(2000, 60))
    star = andrey.gfci(np.column_stack([hub, children]))
    assert len(star.structure.edges()) == 60
    assert star.metadata["notes"] == []
    # Each column has both hubs as causes, so every edge is in a triangle and must be tested.
    hubs = np.column_stack([hub, hub + rng.normal(size=(2000, 1))])
    effects = hubs @ rng.uniform(0.5, 1, (2, 40)) + 2 * rng.normal(size=(2000, 40))
    notes = andrey.gfci(np.column_stack([hubs, effects])).metadata["notes"]
    assert any("No test conditioned" in note for note in notes)


def test_a_pair_keeps_its_separator_when_edges_go_later():
    arrows, seen = model("ab bc", 3)
    params = {"alpha": 0.05, "collider_rule": "sepsets", "max_depth": None}
    table = as_table(np.zeros((1, seen)))
    problem = tested.TestedProblem.of(
        "fci", table, {}, 1, indep_test=plain.oracle(arrows), **params
    )
    skeleton = problem.complete_skeleton()
    problem.passes.thin(skeleton)
    separators = Separators(problem, skeleton, None)
    separators.remove_edge(0, 1, ())
    separators.remove_edge(1, 2, ())
    assert separators.minimal(0, 2) == {1}
