"""Shapley values of an RBF machine: sampled by shap, and exact by quadrature with enough nodes for any input."""

import numpy as np


def kernel_shap(x, vectors, targets, background, gamma, products):
    import shap
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVR

    vectors, background = (rows.reshape(-1, x.shape[1]) for rows in (vectors, background))
    svr = SVR(gamma=gamma, epsilon=0, tol=1e-6).fit(vectors, targets)

    def by_products(rows):
        return rbf_kernel(rows, svr.support_vectors_, gamma) @ svr.dual_coef_[0]

    explainer = shap.KernelExplainer(by_products if products else svr.predict, background)
    np.random.seed(0)
    return lambda: explainer.shap_values(x[0], l1_reg=False, silent=True)


def exact_shap(x, vectors, background, weights, gamma):
    vectors, background = (rows.reshape(-1, x.shape[1]) for rows in (vectors, background))
    nodes, node_weights = np.polynomial.legendre.leggauss((x.shape[1] + 1) // 2)

    def work():
        own, theirs = np.exp(-gamma * (x - vectors) ** 2), np.exp(-gamma * (background[:, None] - vectors) ** 2)
        integral = 0
        for node, weight in zip((nodes + 1) / 2, node_weights / 2):
            factors = node * own + (1 - node) * theirs
            integral += weight * factors.prod(2, keepdims=True) / factors
        return weights @ ((own - theirs) * integral).mean(0)

    return work
