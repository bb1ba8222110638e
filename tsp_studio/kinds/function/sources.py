"""Makes a user's Python file or program the objective."""

from dataclasses import replace
from pathlib import Path

from tsp_core.engine.scripts import functions_in
from tsp_core.engine.variables import Variable
from tsp_core.errors import InputError
from tsp_core.kinds.function.calling import USUAL_OUTPUT
from tsp_core.kinds.function.command import Command
from tsp_core.kinds.function.outputs import Objective
from tsp_core.kinds.function.problem import FunctionProblem
from tsp_core.kinds.function.script import Script, outputs_named_in
from tsp_studio.shell.questions import ask_choice, ask_text
from tsp_studio.shell.search import SearchWorkspace


class CodeSources:
    def __init__(self, space: SearchWorkspace[FunctionProblem]) -> None:
        self._space = space

    def ask_for_command(self) -> None:
        question = (
            "The program and its arguments, with each variable in braces.\n"
            "It must print a number, or a JSON object of numbers, on its last line."
        )
        old = self._space.problem.model
        if text := ask_text(
            self._space,
            question,
            old.name if isinstance(old, Command) else "simulate {width} {height}",
        ):
            self.use_command(text)

    def use_command(self, text: str) -> None:
        command, old = Command(text), self._space.problem
        try:
            command.check(command.placeholders)
            if not command.placeholders:
                raise InputError("Write each variable in braces, as in: simulate {width} {height}")
        except InputError as error:
            self._space.fail(error)
            return
        known = old.space.parameters
        variables = tuple(
            v for name in command.placeholders for v in known.get(name, [Variable(name, 0, 10)])
        )
        if old.model is not None and known.keys() & set(command.placeholders):
            problem = replace(old, model=command, variables=variables)
            self._space.session.edit(problem, "Use a program")
        else:
            problem = FunctionProblem(
                variables,
                (Objective(USUAL_OUTPUT),),
                title=Path(command.words[0]).stem,
                model=command,
            )
            self._space.session.replace_problem(problem, "Use a program")
        self._space.session.trusted.update(problem.user_code)
        self._space.session.choose_preset("Fastest")

    def ask_for_script(self) -> None:
        if path := self._space.services.ask_open_path(
            "A Python file with the objective", "Python (*.py)"
        ):
            self.use_script(path)

    def use_script(self, path: Path) -> None:
        try:
            functions = functions_in(path)
            if not functions:
                raise InputError(f"{path.name} needs a function such as: def objective(x): …")
        except InputError as error:
            self._space.fail(error)
            return
        names = list(functions)
        name = (
            names[0]
            if len(names) == 1
            else ask_choice(self._space, "Which function is the objective?", names)
        )
        if name is None:
            return
        script, takes_array = Script(path.absolute(), name), len(functions[name]) == 1
        self._space.session.trusted.add(script.path)
        variables = tuple(
            Variable(each, -5, 5) for each in (["x1", "x2"] if takes_array else functions[name])
        )
        problem = FunctionProblem(
            variables, (Objective(script),), dimensions=2 if takes_array else None
        )
        if outputs := [each for each in outputs_named_in(script) if each.isidentifier()]:
            problem = replace(problem, objectives=(Objective(outputs[0]),), model=script)
        old = self._space.problem
        fits_old = old.names[:1] == ["x1"] if takes_array else set(old.names) == set(problem.names)
        if (
            fits_old and len(old.objectives) == 1 and not outputs and old.model is None
        ):  # keep the bounds and constraints
            objective = replace(old.objectives[0], source=script)
            size = len(old.names) if takes_array else None
            self._space.session.edit(
                replace(old, objectives=(objective,), dimensions=size), f"Use {path.name}"
            )
        else:
            self._space.session.replace_problem(replace(problem, title=name), f"Use {path.name}")
        self._space.session.choose_preset("Fastest")  # which spends the fewest calls
