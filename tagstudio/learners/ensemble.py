"""An ensemble of a recipe's own learner and kernel fusion on pretrained networks' outputs."""

from dataclasses import replace

from tagstudio.learners.base import Learner, Task
from tagstudio.learners.fusion import KernelFusion
from tagstudio.predictors.combined import Ensemble
from tagstudio.progress import Progress


class WithNetworks(Learner):
    """`learner` gets the first `own_blocks` blocks, and kernel fusion the others."""

    def __init__(self, learner: Learner, own_blocks: int, seed: int = 0) -> None:
        self.learner = learner
        self.own_blocks = own_blocks
        self.seed = seed

    def learn(self, task: Task, progress: Progress) -> Ensemble:
        own, others = task.blocks[: self.own_blocks], task.blocks[self.own_blocks :]
        width = sum(own)

        def part(columns: slice, blocks: tuple[int, ...]) -> Task:
            vectors, unlabelled = task.vectors[:, columns], task.unlabelled[:, columns]
            return replace(task, vectors=vectors, unlabelled=unlabelled, blocks=blocks)

        first = self.learner.learn(part(slice(width), own), progress.part(0, 0.7))
        self.chosen_ = getattr(self.learner, "chosen_", {})
        fusion = KernelFusion(seed=self.seed)
        rest = fusion.learn(part(slice(width, None), others), progress.part(0.7, 1))
        return Ensemble(first, rest, width, task.single_label)
