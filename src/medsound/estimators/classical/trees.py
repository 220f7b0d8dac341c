"""Ensembles of decision trees."""

from typing import Any


def boosted_trees() -> list[Any]:
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    trees = [DecisionTreeClassifier(max_depth=depth) for depth in (1, 2, 3)]
    return [AdaBoostClassifier(tree, n_estimators=200, learning_rate=0.5) for tree in trees]


def forests() -> list[Any]:
    from sklearn.ensemble import RandomForestClassifier

    return [RandomForestClassifier(300, min_samples_leaf=leaf) for leaf in (1, 4, 12)]
