"""The part of `Audit` for the sample's audit, which was computed earlier and has no weights."""

from typing import Any

from starlint.core.errors import StarlintError
from starlint.core.home import audits_folder, new_audit_folder
from starlint.core.store import shipped
from starlint.core.store.folder import list_audits

from .jobs import AUDIT, JobsPart

_TASKS_WITH_WEIGHTS = {"attack", "probe", "detect", "harden", "evidence"}
_NO_WEIGHTS = "That needs the tuned model, which the sample's audit comes without."


class ShippedPart(JobsPart):
    @property
    def is_shipped(self) -> bool:
        """Whether the results came with starlint, and no run on this machine has replaced them."""
        return shipped.is_shipped(self._store)

    def start_afresh(self) -> None:
        """Computes a shipped audit again in the background. Verdicts are kept."""
        if not self._store.busy:  # A double click finds the job at work.
            shipped.plan_fresh_run(self._store)
            self.start()

    def start(self, task: str = AUDIT, **options: Any) -> None:
        if task in _TASKS_WITH_WEIGHTS and self.is_shipped:
            raise StarlintError(f"{_NO_WEIGHTS} Press “Run it afresh” at the top of the page.")
        super().start(task, **options)

    def _require_model(self) -> None:
        if self.is_shipped:
            self._tell(f"{_NO_WEIGHTS} The audit is run afresh first.")
            shipped.plan_fresh_run(self._store)
            self._run()
        super()._require_model()


def open_sample(owner: str | None = None) -> str:
    """The id of this `owner`'s copy of the sample's audit. The first call makes it."""
    for audit in list_audits(audits_folder()):
        if shipped.is_shipped(audit) and audit.manifest.owner == owner:
            return audit.path.name
    return shipped.unpack(shipped.SAMPLE_AUDIT, new_audit_folder(), owner).path.name
