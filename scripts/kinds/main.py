"""Writes the table of Kubernetes' own kinds. Run it through scripts/generate-kinds."""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

import api_server
import openapi
import other_releases
import zero_values


def write_lines(file: Path, rows: Iterable[object]) -> None:
    file.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the folder of etcd and kube-apiserver")
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()

    with api_server.started(args.programs) as server:
        minor = int(server.get("/version")["minor"])
        kinds, types = openapi.read(server)
        untried = zero_values.annotate(server, kinds, types)
    other_releases.add(kinds, types, minor)

    kinds.sort(key=lambda kind: (kind["kind"], kind["apiVersion"]))
    write_lines(args.output / "kinds.jsonl", kinds)
    write_lines(args.output / "types.jsonl", sorted(types.items()))
    print(f"Kubernetes 1.{minor}: {len(kinds)} kinds and {len(types)} types")
    print("No create holds these types, so their zero values are left as written:", *untried)


if __name__ == "__main__":
    main()
