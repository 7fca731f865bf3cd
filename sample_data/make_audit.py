"""Makes audit.zip, the finished audit that "Try the sample" opens.

python sample_data/make_audit.py

It takes a few minutes with the default models. Started again, it goes on from the cache.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from starlint.core.jobs import runner
from starlint.core.jobs.preparation import prepare_audit
from starlint.core.reviews import Source, read_export
from starlint.core.settings import Settings
from starlint.core.store.shipped import SAMPLE_AUDIT, pack
from starlint.core.store.uploads import SAMPLE


def make_audit(reviews: Path, settings: Settings, archive: Path) -> None:
    """Audits the `reviews`, with the detectors and the maps, and packs that into `archive`."""
    export = read_export([Source("sample.csv", reviews.read_bytes())])
    with TemporaryDirectory() as folder:
        audit = prepare_audit(Path(folder), export, settings)
        for task in ("audit", "detect", "map"):
            runner.run(audit, task)
        pack(audit, archive)


if __name__ == "__main__":
    make_audit(SAMPLE, Settings(), SAMPLE_AUDIT)
    print(f"Wrote {SAMPLE_AUDIT.name}: {SAMPLE_AUDIT.stat().st_size:,} bytes.")
