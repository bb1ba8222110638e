"""Builds the menu bar and the toolbar."""

import functools

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QWidget

from tsp_core.session.edits import Edits
from tsp_studio.shell.documents import Documents
from tsp_studio.shell.help import show_about, show_guide
from tsp_studio.shell.lessons import all_lessons
from tsp_studio.shell.panels.speed import SpeedControl
from tsp_studio.shell.preferences import Preferences
from tsp_studio.shell.theme import set_icon, theme
from tsp_studio.shell.widgets import Segments, action, menu_text
from tsp_studio.shell.workspace import MenuEntry
from tsp_studio.shell.workspaces import Workspaces

Key = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, preferences: Preferences, spaces: Workspaces, documents: Documents) -> None:
        super().__init__(spaces)
        self._preferences, self._spaces, self._documents = preferences, spaces, documents
        spaces.switched.connect(self._show_space)
        self.run = action(self, "&Run", lambda: spaces.current.controls.play(), "F5", "play")
        self.pause = action(self, "&Pause", lambda: spaces.current.controls.pause(), "F6", "pause")
        self.step = action(
            self, "&Step", lambda: spaces.current.controls.step(), "F7", "step-forward"
        )
        self.reset = action(
            self, "R&eset", lambda: spaces.current.controls.reset(), "F8", "restore"
        )
        self.switcher = Segments({title: each.tip for title, each in spaces.entries.items()})
        self.switcher.chosen.connect(spaces.switch_to)
        self.speed = SpeedControl()
        self.speed.pace_chosen.connect(lambda pace: spaces.current.controls.choose_pace(pace))
        self.undo = action(self, "&Undo", lambda: self._undo_or_redo(True), Key.Undo)
        self.redo = action(self, "&Redo", lambda: self._undo_or_redo(False))
        self.redo.setShortcuts(
            [*dict.fromkeys([*QKeySequence.keyBindings(Key.Redo), QKeySequence("Ctrl+Y")])]
        )
        self.recent = QMenu("Open &recent", spaces)
        self.recent.aboutToShow.connect(self._list_recent_files)
        self.new = action(self, "&New", documents.new, Key.New)
        self.open = action(self, "&Open…", documents.ask_to_open, Key.Open)
        self.save = action(self, "Sa&ve project", documents.save, Key.Save)
        self.save_as = action(
            self, "Save project &as…", lambda: documents.save(ask=True), "Ctrl+Shift+S"
        )
        self.paste = action(self, "Paste &cells", documents.paste, Key.Paste)
        self._quit = action(self, "&Quit", lambda: spaces.window().close(), "Ctrl+Q")
        self._run_entries: list[MenuEntry] = [
            self.run,
            self.pause,
            action(self, "Run &or pause", self._toggle, "Space"),
            self.step,
            self.reset,
            None,
            action(self, "&Faster", lambda: self.speed.nudge(1), "Ctrl+]"),
            action(self, "S&lower", lambda: self.speed.nudge(-1), "Ctrl+["),
        ]
        self._switches = [
            action(self, title, functools.partial(spaces.switch_to, title), f"Ctrl+{number}")
            for number, title in enumerate(spaces.entries, 1)
        ]
        self._themes = self._theme_menu()
        self.large_text = action(self, "Larger &text", self._choose_text_size, "Ctrl+Shift+T")
        self.large_text.setCheckable(True)
        self.large_text.setChecked(theme.is_large)
        self._help_entries: list[MenuEntry] = [
            *(
                action(
                    self,
                    f"Lesson &{number}: {lesson.title}",
                    functools.partial(documents.open_lesson, lesson),
                )
                for number, lesson in enumerate(all_lessons(), 1)
            ),
            None,
            action(self, "&Mouse and keys", lambda: show_guide(spaces), Key.HelpContents),
            action(self, "&About TSP Studio", lambda: show_about(spaces)),
        ]

    def install(self, window: QMainWindow) -> None:
        titles = ("File", "Edit", "Run", "View", "Help")
        self._menus = {title: QMenu(f"&{title}", window) for title in titles}
        for menu in self._menus.values():
            window.menuBar().addMenu(menu)
        self.toolbar = self._toolbar()
        window.addToolBar(self.toolbar)

    def _theme_menu(self) -> QMenu:
        menu, group = QMenu("T&heme", self._spaces), QActionGroup(self)
        for choice in theme.CHOICES:
            entry = action(self, f"&{choice}", functools.partial(self.choose_theme, choice))
            entry.setCheckable(True)
            entry.setChecked(choice == theme.choice)
            menu.addAction(group.addAction(entry))
        return menu

    def choose_theme(self, choice: str) -> None:
        theme.apply(choice)
        self._preferences.set_text("theme", choice)

    def _choose_text_size(self) -> None:
        theme.is_large = self.large_text.isChecked()
        theme.apply(theme.choice)
        self.show_state()
        self._preferences.set_text("text", "large" if theme.is_large else "usual")

    def _undo_or_redo(self, is_undo: bool) -> None:
        if session := self._spaces.session:
            session.undo_or_redo(is_undo)

    def _toolbar(self) -> QToolBar:
        bar = QToolBar("Run", movable=False, iconSize=QSize(20, 20))
        bar.toggleViewAction().setVisible(False)
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        gaps = [QWidget(), QWidget()]
        for gap in gaps:
            gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(self.switcher)
        bar.addWidget(gaps[0])
        for entry in (self.run, self.pause, self.step, self.reset):
            entry.setToolTip(f"{entry.iconText()} ({entry.shortcut().toString()})")
            bar.addAction(entry)
        bar.widgetForAction(self.run).setProperty("role", "primary")
        set_icon(self.run, "play", "on_accent")
        bar.addWidget(gaps[1])
        bar.addWidget(self.speed)
        return bar

    def _show_space(self) -> None:
        space = self._spaces.current
        own = space.menu_entries
        contents: dict[str, list[MenuEntry]] = {
            "File": [
                self.new,
                self.open,
                self.recent,
                None,
                *own["File"],
                None,
                self.save,
                self.save_as,
                space.export_menu,
                None,
                self._quit,
            ],
            "Edit": [self.undo, self.redo, None, self.paste, *own["Edit"]],
            "Run": [*self._run_entries, None, *own["Run"]],
            "View": [*self._switches, None, *own["View"], None, self._themes, self.large_text],
            "Help": self._help_entries,
        }
        for title, entries in contents.items():
            menu = self._menus[title]
            for old in menu.actions():  # clear() would destroy entries that are needed again
                menu.removeAction(old)
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                else:
                    menu.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)
        self.switcher.select(space.title)
        self.new.setEnabled(self._spaces.session is not None)

    def show_state(self) -> None:
        space, session = self._spaces.current.controls, self._spaces.session
        for entry in (self.save, self.save_as):
            entry.setEnabled(self._spaces.current.session_to_save is not None)
        self.run.setEnabled(space.can_run and not space.is_playing)
        self.pause.setEnabled(space.is_playing)
        self.step.setEnabled(space.can_run)
        self.reset.setEnabled(space.can_reset)
        self.speed.show_pace(space.pace)
        edits = session.edits if session else Edits()
        for entry, verb, own in (
            (self.undo, "&Undo", edits.done),
            (self.redo, "&Redo", edits.undone),
        ):
            entry.setEnabled(bool(own))
            entry.setText(f"{verb} {menu_text(own[-1].description)}" if own else verb)

    def _toggle(self) -> None:
        (self.pause if self._spaces.current.controls.is_playing else self.run).trigger()

    def _list_recent_files(self) -> None:
        self.recent.clear()
        for path in self._preferences.recent_files:
            opener = functools.partial(self._documents.open, path)
            self.recent.addAction(action(self.recent, menu_text(str(path)), opener))
        if self.recent.isEmpty():
            self.recent.addAction("No files yet").setEnabled(False)
