"""scikit-learn estimators and their solvers. They know nothing about audio."""
