"""Which zero values Go keeps, and which it writes unasked. OpenAPI does not tell, so the server is asked."""

import json
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Any

from api_server import ApiServer, Json

ZERO_OF_TYPE: Json = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}}

# What Go writes for a field without `omitempty` that was not set, as JSON. The last is a quantity.
UNSET_VALUES = ('""', "0", "false", "null", '"0"')


@dataclass
class Site:
    """A place where a type stands in a kind."""

    kind: Json
    path: list[str | int]

    def collection(self) -> str:
        root = "apis" if "/" in self.kind["apiVersion"] else "api"
        namespace = "/namespaces/default" if self.kind["namespaced"] else ""
        return f"/{root}/{self.kind['apiVersion']}{namespace}/{self.kind['plural']}"

    def holding(self, value: Any) -> Json:
        for step in reversed(self.path):
            value = [value] if isinstance(step, int) else {step: value}
        return {**value, "apiVersion": self.kind["apiVersion"], "kind": self.kind["kind"]}

    def value_in(self, decoded: Any) -> Json | None:
        try:
            for step in self.path:
                decoded = decoded[step]
        except (KeyError, IndexError, TypeError):
            return None
        value: Json | None = decoded
        return value


def annotate(server: ApiServer, kinds: list[Json], types: dict[str, Json]) -> list[str]:
    """Adds `keepsZero` and `unset` to the fields of `types`, and returns the types that could not be tried."""
    # Two sites tell what belongs to the type from a default that only one kind gives it.
    trials = [(name, site) for name, sites in sites_of(kinds, types).items() for site in (sites[0], sites[-1])]
    creates = [(site.collection(), site.holding(value)) for name, site in trials for value in ({}, zeros(types[name]))]
    decoded = iter(server.decode(creates))

    seen: dict[str, list[tuple[Json, Json]]] = defaultdict(list)
    for name, site in trials:
        when_unset, when_zero = site.value_in(next(decoded)), site.value_in(next(decoded))
        if when_unset is not None and when_zero is not None:
            seen[name].append((when_unset, when_zero))

    for name, outcomes in seen.items():
        zero = zeros(types[name])
        for key, field in types[name].get("properties", {}).items():
            unset = {json.dumps(when_unset[key]) if key in when_unset else None for when_unset, _ in outcomes}
            if None in unset:
                field.pop("unset", None)
            elif len(unset) == 1 and unset <= set(UNSET_VALUES):
                field["unset"] = outcomes[0][0][key]
            if key in zero and any(when_zero.get(key) == zero[key] for _, when_zero in outcomes):
                field["keepsZero"] = True

    untried = sorted(types.keys() - seen.keys())
    for name in untried:
        for key in zeros(types[name]):
            types[name]["properties"][key]["keepsZero"] = True
    return untried


def zeros(schema: Json) -> Json:
    """A structure with a zero in each field that is a scalar, a list or a map."""
    fields = schema.get("properties", {}).items()
    return {
        key: ZERO_OF_TYPE[field["type"]]
        for key, field in fields
        if "type" in field and field.get("format") != "date-time"
    }


def sites_of(kinds: list[Json], types: dict[str, Json]) -> dict[str, list[Site]]:
    """For each type, its shallowest place in each kind that has it, from the shallowest to the deepest."""
    sites: dict[str, list[Site]] = defaultdict(list)
    for kind in kinds:
        reached: set[str] = set()
        queue: deque[tuple[Json, list[str | int]]] = deque([({"$ref": kind["type"]}, [])])
        while queue:
            schema, path = queue.popleft()
            if "items" in schema:
                queue.append((schema["items"], [*path, 0]))
            elif "additionalProperties" in schema:
                queue.append((schema["additionalProperties"], [*path, "key"]))
            elif (name := schema.get("$ref")) and name not in reached:
                reached.add(name)
                sites[name].append(Site(kind, path))
                queue += [(field, [*path, key]) for key, field in types[name].get("properties", {}).items()]
    return {name: sorted(places, key=lambda site: len(site.path)) for name, places in sites.items()}
