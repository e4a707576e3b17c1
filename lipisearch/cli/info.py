import lipisearch
from lipisearch.cli.fields import table
from lipisearch.cli.options import IndexPath, Json
from lipisearch.formats.escaping import inert, json_line


def info(path: IndexPath, as_json: Json = False) -> None:
    """Describe an index: its size, preset, languages, and metadata fields with their types."""
    fields = lipisearch.index_info(path)._asdict()
    described = fields.pop("field_types")
    if as_json:
        print(json_line(fields | {"field_types": [field._asdict() for field in described]}))
        return
    if not fields["encoder"]:
        del fields["encoder"]
    fields["fields"] = len(fields["fields"])
    fields["current"] = "yes" if fields["current"] else "no; it migrates when it is next opened"
    for name, value in fields.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key} {count:,}" for key, count in value.items())
        print(inert(f"{name:10} {value:,}" if isinstance(value, int) else f"{name:10} {value}"))
    if described:
        print("", *table(described, fields["fields"]), sep="\n")
