"""From files to models and scores, with no project: train, evaluate, predict and segment."""
