"""What a release promises stays. A line may be added to `promised.txt`, but never changed or taken away."""

from pathlib import Path

from app import serving
from running import rows_of
from surface import command_promises, page_part_promises, python_promises, route_promises, tool_promises


def test_the_public_surface_is_the_promised_one(corpus, out):
    with serving(out) as app:
        routes = route_promises(app.get("/openapi.json").json)
    rows = {"page": rows_of(corpus.export)[0], "chunk": rows_of(corpus.export, chunk_size=500)[0]}
    fields = [f"export {kind}.{name}" for kind, row in rows.items() for name in row]
    found = {*python_promises(), *page_part_promises(), *command_promises(), *routes, *fields, *tool_promises(out)}
    promised = set(Path(__file__).with_name("promised.txt").read_text(encoding="utf-8").splitlines())
    assert sorted(promised - found) == [], "These were promised, and must keep working."
    assert sorted(found - promised) == [], "If these are to be kept for ever, add them to promised.txt."
