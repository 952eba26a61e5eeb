"""The dialog that fetches a provider's current prices, or exchange rates."""

from collections.abc import Collection
from functools import partial
from itertools import pairwise

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from hostplan.cloud.parts import AWS, PARTS, SOURCES, USUAL
from hostplan.gui.common.dialogs import FormField, offer_choices, question_form
from hostplan.gui.common.open_library import OpenLibrary
from hostplan.gui.common.widgets import PlainLabel, column
from hostplan.gui.records.fetch_dialog import FetchDialog, open_when_editable
from hostplan.operations.refreshing import aws_choices, fetch, store_fetched

_AWS_NOTE = (
    "Without credentials, Hostplan reads AWS's public price files: they hold no spot prices, and "
    "those for EC2 and Savings Plans have several hundred MB."
)
_QUESTIONS = {
    "region": FormField("&Region", ""),
    "profile": FormField("&Profile", "your usual AWS profile, if you have one"),
}


def refresh_prices(
    parent: QWidget,
    state: OpenLibrary,
    parts: Collection[str] = USUAL,
    *,
    provider: str = AWS,
    region: str = "",
) -> None:
    """The provider, if it is one of `SOURCES`, its region and AWS's `parts` start chosen."""
    open_when_editable(state, partial(RefreshDialog, parent, state, parts, region, provider))


class RefreshDialog(FetchDialog):
    def __init__(
        self,
        parent: QWidget,
        library: OpenLibrary,
        parts: Collection[str],
        region: str = "",
        provider: str = AWS,
    ) -> None:
        super().__init__(parent, library, "Refresh prices")
        form, self.fields = question_form(_QUESTIONS)
        self._rows, self._introduction = form, PlainLabel(role="quiet")
        self._aws_regions: list[str] = []
        self.source = QComboBox()
        for key, source in SOURCES.items():
            self.source.addItem(source.title, key)
        self.source.setCurrentIndex(max(self.source.findData(provider), 0))
        self.source.setAccessibleName("Source")
        form.insertRow(0, "&Source", self.source)
        self.public = QCheckBox("&Use the public price files, and no credentials")
        self.parts = {part: QCheckBox(title) for part, title in PARTS.items()}
        for part, box in self.parts.items():
            box.setChecked(part in parts)
        form.addRow("", self.public)
        self._boxes = column(*self.parts.values())
        form.addRow("Prices", self._boxes)
        self._lay_out(self._introduction, form, "Refresh", self._fetch)
        in_order = self.source, *self.fields.values(), self.public, *self.parts.values()
        for first, second in pairwise(in_order):
            self.setTabOrder(first, second)
        self.source.setFocus()
        self._show_source()
        if region and provider in SOURCES and SOURCES[provider].main_region:
            self.fields["region"].setText(region)

        self.source.currentIndexChanged.connect(self._show_source)
        self.public.toggled.connect(self.fields["profile"].setDisabled)
        library.tasks.run(lambda _: aws_choices(), self._offer, self._failed, channel=self.fields)

    def done(self, result: int) -> None:
        self._library.tasks.drop(self.fields)
        super().done(result)

    def _offer(self, choices: tuple[list[str], list[str]]) -> None:
        self._aws_regions, profiles = choices
        offer_choices(self.fields["profile"], profiles)
        self._offer_regions()

    def _offer_regions(self) -> None:
        is_aws = self.source.currentData() == AWS
        offer_choices(self.fields["region"], self._aws_regions if is_aws else [])

    def _show_source(self) -> None:
        source, is_aws = SOURCES[self.source.currentData()], self.source.currentData() == AWS
        note = _AWS_NOTE if is_aws else "No account is needed."
        self._introduction.say(f"Fetches {source.holds}. {note}")
        region = self.fields["region"]
        region.setText(source.main_region)
        region.setPlaceholderText(f"such as {source.main_region}")
        self._offer_regions()
        self._rows.setRowVisible(region, bool(source.main_region))
        self._rows.setRowVisible(self.fields["profile"], is_aws)
        self._rows.setRowVisible(self.public, is_aws)
        self._rows.setRowVisible(self._boxes, is_aws)
        self._show_state()

    def _fetch(self) -> None:
        region, profile = (field.text() for field in self.fields.values())
        parts = [part for part, box in self.parts.items() if box.isChecked()]
        source, public = self.source.currentData(), self.public.isChecked()
        self._run(
            lambda progress: fetch(
                source, region, profile=profile, parts=parts, public=public, progress=progress
            ),
            partial(self._store, store_fetched),
        )
