"""Lets the user write an operator, put it to use, and have it compared with ours."""

import re
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from tsp_core.engine.config import RunConfig
from tsp_core.engine.scripts import FileFunction, functions_in
from tsp_core.engine.settings import Settings
from tsp_core.errors import InputError
from tsp_core.session.document import Document
from tsp_core.session.session import Session
from tsp_core.tables.files import read_bytes, write_whole
from tsp_core.tables.text import decode
from tsp_studio.shell.operators.code_edit import CodeEdit
from tsp_studio.shell.operators.templates import ARGUMENTS, template
from tsp_studio.shell.questions import ask_choice
from tsp_studio.shell.services import Services
from tsp_studio.shell.theme import set_role
from tsp_studio.shell.widgets import STRETCH, Choice, button, column, label, row, show_text


def _roles(settings: Settings) -> list[str]:
    return [role for role in ARGUMENTS if getattr(settings.specs().get(role), "takes_code", False)]


def with_operators(document: Document) -> Document:
    """Return the document, or its textbook version if its algorithm has no operators to replace."""
    is_ready = _roles(document.settings) or "Textbook" not in document.kind.presets
    return document if is_ready else document.with_preset("Textbook")


class OperatorPage(QWidget):
    comparison_wanted = Signal(object)  # with the configurations

    def __init__(self, session: Session, services: Services) -> None:
        super().__init__()
        self._session, self._services = session, services
        self.role, self.path, self._stored = "", Path(), ""  # and the text as it was last read
        self.roles, self.code = Choice("Operator"), CodeEdit()
        self.roles.chosen.connect(self.show_role)
        self.code.save_requested.connect(self.use)
        self.code.textChanged.connect(lambda: self.code.mark_line(None))
        self.message = label(role="muted", wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.save = button("Save and use", self.use, "primary")
        self.compare = button("", self.compare_with_ours)
        top = row(
            self.roles,
            button("New", lambda: self.show_role(self.role, is_new=True)),
            button("Open…", self._ask_to_open),
        )
        top.setStretch(0, 1)
        self.setLayout(
            column(
                top,
                self.code,
                self.message,
                row(self.save, STRETCH, self.compare),
                margin=8,
                spacing=6,
            )
        )
        services.operators.saved.connect(self._reload)

    @property
    def _settings(self) -> Settings:
        return with_operators(self._session.document).settings

    @property
    def _ours(self) -> str:
        return getattr(type(self._settings)(), self.role)

    def follow(self) -> None:
        """Offer the roles that the algorithm has, beginning with any that the user has filled."""
        roles = _roles(self._settings)
        self.setEnabled(bool(roles) or self.is_modified)
        if roles != self.roles.values:
            self.roles.set_options({role: role.capitalize() for role in roles})
        if roles and self.role not in roles and not self.is_modified:
            own = [role for role in roles if FileFunction.named_by(getattr(self._settings, role))]
            self.show_role([*own, *roles][0])
        self.roles.set_value(self.role)
        self.save.setEnabled(self.role in roles)
        can_compare = self._session.can_run and self._session.document.kind.has_single_value
        self.compare.setEnabled(self.role in roles and can_compare)
        if self.role in roles:
            self.compare.setText(
                f"Compare with {self._settings.specs()[self.role].show(self._ours)}"
            )

    @property
    def is_modified(self) -> bool:
        return self.code.toPlainText() != self._stored

    def may_discard(self) -> bool:
        if not self.is_modified:
            return True
        answer = self._services.ask(f"Save the changes to your {self.role}?", "Save", "Don't save")
        return answer == "Don't save" or (answer == "Save" and self._write())

    def show_role(self, role: str, is_new: bool = False) -> None:
        if self.may_discard():
            self.role, script = role, FileFunction.named_by(getattr(self._settings, role, None))
            if is_new or script is None or not self._read(script.path):
                self._show(Path(), template(role, self._settings))
                self._tell("This works as it is. Change it, and then save it.")
        self.follow()

    def _show(self, path: Path, text: str) -> None:
        self.code.setPlainText(text)
        self.path, self._stored = path, self.code.toPlainText()

    def _read(self, path: Path) -> bool:
        try:
            self._show(path, decode(read_bytes(path))[0])
        except InputError as error:
            self.show_error(error)
            return False
        self._tell(f"This is {path}.")
        return True

    def _ask_to_open(self) -> None:
        path = self.may_discard() and self._services.ask_open_path(
            f"A {self.role}", "Python (*.py)"
        )
        if path and self._read(path.absolute()):
            self._services.operators.watch(self.path)

    def _reload(self, path: Path) -> None:
        if path == self.path and not self.is_modified:
            self._read(path)

    def _write(self) -> bool:
        path, services = self.path if self.path.name else None, self._services
        if path is not None and not self.is_modified and path.exists():
            return True
        try:
            if (
                path
                and path.exists()
                and decode(read_bytes(path))[0].splitlines() != self._stored.splitlines()
            ):
                question = f"Another program has changed {path.name} since it was opened here."
                if services.ask(question, "Replace it") is None:
                    return False
            path = path or services.ask_save_path(
                f"Save your {self.role}", f"my_{self.role}", ".py"
            )
            if path is None:
                return False
            write_whole(path, text := self.code.toPlainText())
        except InputError as error:
            self.show_error(error)
            return False
        self.path, self._stored = path.absolute(), text
        services.operators.watch_afresh(self.path)
        return True

    def _function(self) -> str | None:
        """Find the operator among the file's functions, by its arguments and then by its name."""
        arguments = ARGUMENTS[self.role]
        fitting = [
            name
            for name, own in functions_in(self.path).items()
            if len(own) == arguments.count(",") + 1
        ]
        if not fitting:
            raise InputError(f"The file needs a function such as: def {self.role}({arguments}):")
        likely = [name for name in fitting if self.role[:5] in name.lower()] or fitting
        return (
            likely[0]
            if len(likely) == 1
            else ask_choice(self, f"Which is the {self.role}?", likely)
        )

    def use(self, tries_it: bool = True) -> bool:
        """Save the operator, choose it, and run one generation, so that a fault shows at once."""
        session = self._session
        try:
            if not self.save.isEnabled() or not self._write() or not (function := self._function()):
                return False
        except InputError as error:
            self.show_error(error)
            return False
        script = FileFunction(self.path, function)
        self._services.operators.add(self.role, script)
        session.trusted.add(script.path)
        session.reset()
        if with_operators(session.document) is not session.document:
            session.choose_preset("Textbook")
        config = session.document.config
        session.edit_config(replace(config, settings={**config.settings, self.role: str(script)}))
        self._tell(f"{script.name} is in use. Birth shows it at work, and Run evolves with it.")
        for _ in range(2 * (tries_it and session.can_run)):  # generations 0 and 1
            session.step()
        return True

    def compare_with_ours(self) -> None:
        if self.use(tries_it=False):
            document = self._session.document
            own, limits = document.settings.unusual_values(), document.config.limits
            both = own, own | {self.role: self._ours}
            self.comparison_wanted.emit(
                [RunConfig(document.config.algorithm, each, limits) for each in both]
            )

    def _tell(self, text: str, role: str = "muted") -> None:
        set_role(self.message, role)
        show_text(self.message, text)

    def show_error(self, error: BaseException) -> None:
        self._tell(str(error), "error")
        place = re.match(rf"{re.escape(self.path.name)}, line (\d+)", str(error))
        self.code.mark_line(int(place[1]) if place else None)
