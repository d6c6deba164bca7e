"""Tables that were made from a URL, each a JSON file in the folder `tables`."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from topicrawl.corpus.writers import write_text
from topicrawl.errors import FolderError, InputError
from topicrawl.records.tables import Column, Record, Records
from topicrawl.store.folder import Folder

FORMAT_VERSION = 1
_KEY = "topicrawl_table"


@dataclass(frozen=True, slots=True)
class MadeTable:
    number: int
    name: str
    url: str
    count: int
    columns: tuple[Column, ...]
    stop: str | None
    """Why no more pages were read."""


class MadeTables:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._home = folder, folder.path / "tables"

    def add(self, name: str, url: str, records: Records) -> None:
        rows = [[record.text, record.fields, record.url] for record in records]
        content = {_KEY: FORMAT_VERSION, "name": name, "url": url, "stop": records.stop}
        content |= {"columns": list(map(asdict, records.columns)), "records": rows}
        write_text(self._path(max(self._numbers(), default=0) + 1), json.dumps(content))

    def all(self) -> list[MadeTable]:
        return [self.read(number)[0] for number in self._numbers()]

    def read(self, number: int) -> tuple[MadeTable, list[Record]]:
        if number not in self._numbers():
            raise InputError(f"There is no table {number}.")
        try:
            content = json.loads((path := self._path(number)).read_bytes())
            if content[_KEY] > FORMAT_VERSION:
                raise FolderError(
                    f"{path} has format {content[_KEY]}, and this topicrawl reads up to {FORMAT_VERSION}. Upgrade it."
                )
            columns = tuple(Column(**column | {"evidence": tuple(column["evidence"])}) for column in content["columns"])
            records = [Record(text, fields, url, columns) for text, fields, url in content["records"]]
            return MadeTable(number, content["name"], content["url"], len(records), columns, content["stop"]), records
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise FolderError(f"Cannot read the table {self._path(number)}. Delete that file.") from error

    def delete(self, number: int) -> None:
        if number not in self._numbers():
            raise InputError(f"There is no table {number}.")
        with self._folder.errors():
            self._path(number).unlink()

    def _numbers(self) -> list[int]:
        return sorted(int(path.stem) for path in self._home.glob("*.json") if path.stem.isdecimal())

    def _path(self, number: int) -> Path:
        return self._home / f"{number}.json"
