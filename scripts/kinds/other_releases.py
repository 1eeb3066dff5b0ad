"""The fields and kinds that the k8s-openapi crate knows, and the server does not serve."""

import json
import re
import subprocess
from pathlib import Path

from api_server import Json

FIELD = re.compile(r'^\s+"([^"]+)" => Field::Key_', re.MULTILINE)
STRUCTURE = re.compile(r"^// Generated from definition (\S+)")
RESOURCE = re.compile(
    r'API_VERSION: [^"]+"(?P<apiVersion>[^"]+)";.*'
    r'const KIND: [^"]+"(?P<kind>\w+)";.*'
    r'URL_PATH_SEGMENT: [^"]+"(?P<plural>\w+)";\s*'
    r"type Scope = crate::(?P<scope>Cluster|Namespace)ResourceScope",
    re.DOTALL,
)


def releases() -> list[tuple[int, Path]]:
    """The crate's folder for each minor version of Kubernetes, from the oldest."""
    metadata = subprocess.check_output(["cargo", "metadata", "--locked", "--format-version=1"])
    [crate] = [package for package in json.loads(metadata)["packages"] if package["name"] == "k8s-openapi"]
    folders = Path(crate["manifest_path"]).parent.glob("src/v1_*")
    return sorted((int(folder.name.removeprefix("v1_")), folder) for folder in folders)


def add(kinds: list[Json], types: dict[str, Json], server_minor: int) -> None:
    """Adds later fields with the release that brings them, and other kinds without a schema."""
    known_kinds = {(kind["apiVersion"], kind["kind"]) for kind in kinds}
    for minor, folder in releases():
        for file in sorted(folder.rglob("*.rs")):
            source = file.read_text()
            structure = STRUCTURE.match(source)
            if not structure:
                continue
            name = ".".join(structure[1].split(".")[-3:])
            if minor > server_minor and name in types:
                for field in FIELD.findall(source):
                    types[name].setdefault("properties", {}).setdefault(field, {"since": minor})
            resource = RESOURCE.search(source)
            if resource and (resource["apiVersion"], resource["kind"]) not in known_kinds:
                known_kinds.add((resource["apiVersion"], resource["kind"]))
                kind = {key: resource[key] for key in ("apiVersion", "kind", "plural")}
                kinds.append(kind | {"namespaced": resource["scope"] == "Namespace", "since": minor})
