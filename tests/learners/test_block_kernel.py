import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale

from tagstudio.learners.block_kernel import left_out_error, tune_kernel, uniform_kernel
from tagstudio.progress import SILENT


def test_gram_matrix_is_the_mean_of_each_blocks_gaussian_kernel():
    vectors = np.random.default_rng(0).normal(3, 5, (40, 10)).astype(np.float32)
    kernel = uniform_kernel(vectors, (4, 6))
    points = kernel.standardise(vectors)
    blocks = np.split(scale(vectors.astype(float)), [4], axis=1)
    expected = np.mean([rbf_kernel(block, gamma=0.5 / block.shape[1]) for block in blocks], axis=0)
    np.testing.assert_allclose(kernel.gram(points, points), expected, atol=0.01)


def test_a_feature_that_never_varied_has_no_say():
    vectors = np.random.default_rng(0).normal(size=(20, 3)).astype(np.float32)
    vectors[:, 1] = 0.1
    kernel = uniform_kernel(vectors, (3,))
    moved = vectors + np.float32([0, 50, 0])
    np.testing.assert_array_equal(kernel.standardise(moved), kernel.standardise(vectors))


def test_gradient_of_the_left_out_error_matches_finite_differences():
    rng = np.random.default_rng(1)
    grams = np.array([rbf_kernel(rng.normal(size=(30, 3))) for _ in range(3)])
    targets, scored = rng.normal(size=(30, 2)), rng.random((30, 2)) < 0.8
    error = left_out_error(grams, targets, scored, rng.integers(12, size=30))
    settings = rng.normal(size=4)
    steps = 1e-2 * np.eye(4)
    slopes = [(error(settings + step)[0] - error(settings - step)[0]) / 2e-2 for step in steps]
    np.testing.assert_allclose(error(settings)[1], slopes, atol=2e-3)


def weights_for(vectors, targets, groups):
    kernel = uniform_kernel(vectors, (5, 5))
    scored = np.ones(targets.shape, bool)
    return tune_kernel(kernel, vectors, targets, scored, groups, SILENT)[0].weights


def test_the_informative_block_gets_the_weight():
    vectors = np.random.default_rng(2).normal(size=(200, 10)).astype(np.float32)
    assert weights_for(vectors, np.sign(vectors[:, 7:9]) / 2, np.arange(200))[1] > 0.8


def test_a_block_that_only_identifies_the_group_gets_little_weight():
    rng = np.random.default_rng(3)
    groups = np.repeat(np.arange(60), 4)
    truth = rng.choice([-0.5, 0.5], (60, 1))[groups]
    identity, evidence = rng.normal(size=(60, 5))[groups], truth + rng.normal(size=(240, 5))
    vectors, targets = np.hstack([identity, evidence]).astype("f4"), truth.astype("f4")
    assert weights_for(vectors, targets, groups)[0] < 0.3
    assert weights_for(vectors, targets, np.arange(240))[0] > 0.6
