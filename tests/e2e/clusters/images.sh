# shellcheck shell=bash
# Images as archives in the format of `docker save`, which take no builder and no registry.

# write_image ARCHIVE NAME ROOT_FOLDER CONFIG_JSON
write_image() {
  local parts digest architecture
  parts=$(mktemp -d "$1.XXXXXX")
  tar --create --numeric-owner --owner=0 --group=0 --directory "$3" --file "$parts/layer.tar" .
  read -r digest _ < <(sha256sum "$parts/layer.tar")
  architecture=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  cat >"$parts/config.json" <<JSON
{"architecture": "$architecture", "os": "linux", "config": $4,
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$digest"]}}
JSON
  echo "[{\"Config\": \"config.json\", \"RepoTags\": [\"$2\"], \"Layers\": [\"layer.tar\"]}]" >"$parts/manifest.json"
  tar --create --directory "$parts" --file "$1" manifest.json config.json layer.tar
  rm -r "$parts"
}

# Builds the tests, writes the image under test to the archive $1, and prints its name. That is the Docker image
# FIELDGATE_IMAGE, or else the debug binary, laid out as the Dockerfile lays out the static one.
write_image_under_test() {
  cargo test --locked --test e2e --no-run >&2
  if [[ -n ${FIELDGATE_IMAGE:-} ]]; then
    docker save --output "$1" "$FIELDGATE_IMAGE"
    echo "$FIELDGATE_IMAGE"
    return
  fi
  local name=registry.example.com/fieldgate:debug binary=${CARGO_TARGET_DIR:-target}/debug/fieldgate root library
  root=$(mktemp -d "$1.XXXXXX")
  chmod 755 "$root"
  install -D --strip "$binary" "$root/usr/local/bin/fieldgate"
  install -d -m 1777 "$root/tmp"
  for library in $(ldd "$binary" | grep -o '/[^ ]*'); do install -D "$library" "$root$library"; done
  write_image "$1" "$name" "$root" '{
    "User": "65532:65532", "Entrypoint": ["/usr/local/bin/fieldgate"], "Cmd": ["serve"],
    "Env": ["FIELDGATE_LISTEN=0.0.0.0:8443", "FIELDGATE_OPS_LISTEN=0.0.0.0:8080"]}'
  rm -r "$root"
  echo "$name"
}
