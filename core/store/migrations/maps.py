"""The migration's step for maps."""

from contextlib import suppress

from starlint.core.errors import StarlintError
from starlint.core.store.results import MAP, MAPS, Results


def keep_maps(results: Results) -> None:
    """Formats 1 and 2 did not say what drew a map, and mapped subjects by the untuned model."""
    frozen = [view for view in results.members(MAPS) if view.startswith("frozen-")]
    frozen.sort(key=lambda view: int(view.removeprefix("frozen-")))
    copies = [(result, result) for result in (MAP, *map(MAPS.of, frozen))]
    for source, target in [
        *copies,
        *((MAPS.of(view), MAPS.of("subjects")) for view in frozen[-1:]),
    ]:
        with suppress(StarlintError):  # Whoever needs a damaged map is told of it then.
            points = results.read(source)[["x", "y"]]
            points.attrs = {"method": "an earlier release"}
            results.write(target, points)
