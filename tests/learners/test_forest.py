import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import roc_auc_score

from tagstudio.learners.forest import grow_forest, pack_trees
from tagstudio.learners.fusion import KernelFusion
from tagstudio.progress import SILENT


def thresholded(rows, seed):
    """Two of twenty features decide the labels, each at a sharp edge."""
    vectors = np.random.default_rng(seed).normal(size=(rows, 20)).astype(np.float32)
    return vectors, (np.abs(vectors[:, :2]) < 0.4).astype(np.float32)


def test_packed_trees_equal_scikit_learns_and_store_no_zeros():
    vectors, wanted = thresholded(100, 0)
    theirs = ExtraTreesRegressor(5, min_samples_leaf=2, random_state=0).fit(vectors, wanted)
    ours = pack_trees([tree.tree_ for tree in theirs.estimators_], np.zeros(2, np.float32))
    fresh, _ = thresholded(50, 1)
    np.testing.assert_allclose(ours.apply(fresh), theirs.predict(fresh), atol=1e-3)
    assert ours.values.all()


def test_held_out_scores_know_nothing_of_a_random_label():
    vectors, _ = thresholded(200, 0)
    wanted = np.random.default_rng(1).integers(2, size=(200, 1)).astype(np.float32)
    forest, left_out = grow_forest(
        vectors, wanted, np.zeros(1), np.arange(200) % 4, trees=20, seed=0, progress=SILENT
    )
    assert roc_auc_score(wanted, left_out) < 0.62
    assert roc_auc_score(wanted, forest.apply(vectors)) > 0.95


def test_trees_join_the_kernels_where_they_help():
    fresh, truth = thresholded(500, 1)
    without, with_trees = (KernelFusion(trees=n).fit(*thresholded(300, 0)) for n in (0, 40))
    assert without.predictor_.forest is None
    gain = np.diff([roc_auc_score(truth, m.predict_proba(fresh)) for m in (without, with_trees)])
    assert gain > 0.03
