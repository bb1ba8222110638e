"""How a workspace searches: its preset, its recipe and its pace."""

from dataclasses import replace
from typing import Generic

from tsp_core.algorithms.base import P
from tsp_core.presets import PRESETS, Recipe
from tsp_studio.panels.progress import ProgressPanel
from tsp_studio.panels.tuning import TuningPanel
from tsp_studio.player import Player
from tsp_studio.services import Services
from tsp_studio.workspaces.base import Workspace


class TunedWorkspace(Workspace, Generic[P]):
    def __init__(self, services: Services, problem: P) -> None:
        super().__init__(services)
        self.problem = problem
        self.preset: str | None = None
        self._is_pace_chosen = self._is_borrowed = False
        self.player = Player(services.compiler, self)
        self.player.state_changed.connect(self.state_changed)
        self.player.failed.connect(self.fail)
        self.tuning, self.progress = TuningPanel(), ProgressPanel()

    def preset_for(self, problem: P) -> str | None:
        """A preset to switch to when this problem is opened."""
        return None if problem.kind == self.tuning.kind else self.preset or "Watch"

    def use_recipe(self, recipe: Recipe, preset: str | None) -> None:
        self.preset = preset
        self.tuning.show_recipe(self.problem.kind, recipe, preset)
        self.progress.show_key(self.problem.kind)

    def borrow_recipe(self, recipe: Recipe) -> None:
        """Use it for this problem only."""
        self.reset()
        self.use_recipe(recipe, None)
        self._is_borrowed = True

    def _use_preset(self, name: str) -> None:
        preset = PRESETS[self.problem.kind][name]
        self.use_recipe(replace(preset.recipe, seed=self.tuning.recipe.seed), name)
        self._is_pace_chosen = self._is_borrowed = False
        self._suit_pace()

    def _suit_recipe(self) -> None:
        """For a new problem. A target, a lesson or a replay belonged to the old one."""
        preset, recipe = self.preset_for(self.problem), self.tuning.recipe
        if self._is_borrowed:
            self.tuning.recipe = replace(recipe, seed=None)
        if preset or self._is_borrowed:
            self._use_preset(preset or "Watch")
        else:
            self.use_recipe(
                replace(recipe, limits=replace(recipe.limits, target=None)), self.preset
            )

    @property
    def is_playing(self) -> bool:
        return self.player.is_playing

    @property
    def pace(self) -> float:
        return self.player.pace

    def choose_pace(self, generations_per_second: float) -> None:
        self._is_pace_chosen = True
        self.player.set_pace(generations_per_second)

    def usual_pace(self, preset: str) -> float:
        return PRESETS[self.problem.kind][preset].pace

    def _suit_pace(self) -> None:
        if self.preset is not None and not self._is_pace_chosen:
            self.player.set_pace(self.usual_pace(self.preset))
        self.state_changed.emit()

    def pause(self) -> None:
        self.player.pause()

    def shut_down(self) -> None:
        self.player.shut_down()
