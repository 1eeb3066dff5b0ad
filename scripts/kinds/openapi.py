"""The kinds that a server serves, and their schemas without descriptions."""

from api_server import ApiServer, Json

KEPT_KEYWORDS = (
    "type",
    "format",
    "enum",
    "x-kubernetes-list-type",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-patch-strategy",
    "x-kubernetes-patch-merge-key",
)

# Go types with a JSON form of their own, which their schemas do not tell. The empty schema takes any value.
SPECIAL_TYPES: dict[str, Json] = {
    "resource.Quantity": {"format": "quantity"},
    "intstr.IntOrString": {"x-kubernetes-int-or-string": True},
    "meta.v1.Time": {"type": "string", "format": "date-time"},
    "meta.v1.MicroTime": {"type": "string", "format": "date-time"},
    "meta.v1.FieldsV1": {},
    "runtime.RawExtension": {},
    "apiextensions.v1.JSON": {},
    "apiextensions.v1.JSONSchemaPropsOrArray": {},
    "apiextensions.v1.JSONSchemaPropsOrBool": {},
    "apiextensions.v1.JSONSchemaPropsOrStringArray": {},
}


def short_name(name: str) -> str:
    """`io.k8s.api.core.v1.Pod` is `core.v1.Pod`, and `io.k8s.apimachinery.pkg.runtime.X` is `runtime.X`."""
    parts = name.split(".")
    is_versioned = parts[-2].startswith("v") and parts[-2][1].isdigit()
    return ".".join(parts[-3:] if is_versioned else parts[-2:])


def read(server: ApiServer) -> tuple[list[Json], dict[str, Json]]:
    """The kinds, and the types that they are made of by name."""
    kinds: list[Json] = []
    published: dict[str, Json] = {}
    for path in server.get("/openapi/v3")["paths"]:
        if (path.split("/")[0], path.count("/")) in (("api", 1), ("apis", 2)):
            schemas = server.get(f"/openapi/v3/{path}")["components"]["schemas"]
            published |= {short_name(name): schema for name, schema in schemas.items()}
            kinds += kinds_of(server.get(f"/{path}"), schemas)

    types: dict[str, Json] = {}
    wanted = [kind["type"] for kind in kinds]
    while wanted:
        name = wanted.pop()
        if name not in types:
            types[name] = trimmed(published[name], wanted)
    return kinds, types


def kinds_of(discovery: Json, schemas: Json) -> list[Json]:
    api_version = discovery["groupVersion"]
    group, _, version = api_version.rpartition("/")
    names = {resource["name"] for resource in discovery["resources"]}
    kinds = []
    for resource in discovery["resources"]:
        if "/" in resource["name"]:
            continue
        identity = {"group": group, "kind": resource["kind"], "version": version}
        [name] = [n for n, schema in schemas.items() if identity in schema.get("x-kubernetes-group-version-kind", [])]
        kinds.append(
            {
                "apiVersion": api_version,
                "kind": resource["kind"],
                "plural": resource["name"],
                "namespaced": resource["namespaced"],
                "scale": f"{resource['name']}/scale" in names,
                "status": f"{resource['name']}/status" in names,
                "type": short_name(name),
            }
        )
    return kinds


def trimmed(schema: Json, references: list[str]) -> Json:
    """The keywords that fieldgate reads. The types that the schema names are added to `references`."""
    kept = {keyword: schema[keyword] for keyword in KEPT_KEYWORDS if keyword in schema}
    if reference := schema.get("allOf", [schema])[0].get("$ref"):
        name = short_name(reference)
        if name in SPECIAL_TYPES:
            return kept | SPECIAL_TYPES[name]
        references.append(name)
        # OpenAPI gives this default to each structure that is no pointer.
        return kept | {"$ref": name} | ({"unset": {}} if schema.get("default") == {} else {})
    for keyword in ("items", "additionalProperties"):
        if keyword in schema:
            kept[keyword] = trimmed(schema[keyword], references)
            kept[keyword].pop("unset", None)
    if "properties" in schema:
        kept["properties"] = {name: trimmed(field, references) for name, field in sorted(schema["properties"].items())}
    return kept
