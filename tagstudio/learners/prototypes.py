"""The learner of `quick-scenes`: the nearest recording, by its noise floor or by its kind."""

from tagstudio.learners.base import Learner, Task
from tagstudio.learners.taught import fit_scenes
from tagstudio.predictors.taught import SceneDoubt, TaughtScenes
from tagstudio.progress import Progress


class Prototypes(Learner):
    """The first block of features is the floor, and the rest are the kind."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> TaughtScenes:
        taught = fit_scenes(
            task.vectors, task.targets, task.groups, task.blocks[0], single_label=task.single_label
        )
        progress.advance(1)
        if task.single_label:
            self.novelty_detector_ = SceneDoubt.of(taught)
        return taught
