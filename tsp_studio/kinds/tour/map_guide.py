"""Says where to get a street map of the stops' area. Only the user's browser connects."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLabel, QWidget

from tsp_core.jit.decorators import Array
from tsp_core.roads.areas import box_around
from tsp_core.roads.extract import MAX_EXTRACT_BYTES
from tsp_studio.shell.widgets import column, label


def _sources(points: Array) -> str:
    area, what = "", "an area that you mark"
    if len(points):
        west, south, east, north = (f"{each:.2f}" for each in box_around(points, 5000, step=0.01))
        area = f"?sw_lng={west}&amp;sw_lat={south}&amp;ne_lng={east}&amp;ne_lat={north}"
        area, what = f"{area}&amp;format=osm.pbf", "the area around your stops"
    return (
        f'<p><a href="https://extract.bbbike.org/{area}">BBBike</a> cuts out {what}. Choose the'
        " format Protocolbuffer (PBF).</p>"
        '<p><a href="https://download.geofabrik.de/">Geofabrik</a> has every country and region,'
        " ready to download. Take the smallest .osm.pbf that holds your stops.</p>"
    )


class MapGuide(QDialog):
    def __init__(self, parent: QWidget, points: Array) -> None:
        super().__init__(parent)
        self.setWindowTitle("Street map")
        self.links = QLabel(_sources(points), wordWrap=True, openExternalLinks=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.open_button = buttons.addButton("Open a street map…", buttons.ButtonRole.AcceptRole)
        self.open_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        lead = "Streets and addresses come from a free OpenStreetMap file, which you download once."
        small_print = (
            f"The file can have up to {MAX_EXTRACT_BYTES // 10**9} GB. The links open in your"
            " browser; TSP Studio itself connects to nothing."
        )
        parts = label(lead, "heading", True), self.links, label(small_print, "muted", True), buttons
        self.setLayout(column(*parts, margin=18, spacing=14))
        self.setMinimumWidth(28 * self.fontMetrics().height())
