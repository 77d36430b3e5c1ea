"""Check files against schemas/json, each by its "schema" member.

Usage: validate_formats.py FILE_OR_FOLDER...

Prints the formats that were seen. Files that name no evenarm format are passed over.
"""

import json
import sys
from pathlib import Path

import jsonschema
import yaml

SCHEMAS = Path(__file__).resolve().parents[2] / "schemas" / "json"


def load_validators():
    validators = {}
    for path in SCHEMAS.glob("*.schema.json"):
        schema = json.loads(path.read_text(encoding="utf-8"))
        jsonschema.Draft202012Validator.check_schema(schema)
        name = schema["properties"]["schema"]["const"]
        validators[name] = jsonschema.Draft202012Validator(schema)
    return validators


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


def documents(roots):
    for root in map(Path, roots):
        for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
            if path.suffix == ".json":
                yield path, json.loads(path.read_bytes(), parse_constant=refuse_constant)
            elif path.suffix == ".yaml":
                yield path, yaml.safe_load(path.read_bytes())


def main():
    validators = load_validators()
    seen = set()
    faults = []
    for path, document in documents(sys.argv[1:]):
        name = document.get("schema") if isinstance(document, dict) else None
        if name in validators:
            seen.add(name)
            for error in validators[name].iter_errors(document):
                place = "/".join(map(str, error.absolute_path))
                faults.append(f"{path}: /{place}: {error.message[:300]}")
        elif str(name).startswith("evenarm."):
            faults.append(f"{path}: {name} has no JSON Schema")
    print(*sorted(seen))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
