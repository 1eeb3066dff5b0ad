# The builder needs Rust and a C compiler. Nothing here names an architecture: the image is for the one that
# the builder runs as, so amd64 and arm64 each build natively, or under emulation with --platform.
ARG BUILD_IMAGE=rust:1.95-bookworm
ARG RUNTIME_IMAGE=scratch

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
# The cache mounts keep dependencies between builds; `touch` stops a cached fieldgate from passing for a new one.
# Naming the target keeps static linking away from procedural macros, which cannot be built that way.
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,target=/src/target,sharing=locked \
    touch src/lib.rs src/main.rs \
    && target="$(rustc --print host-tuple)" \
    && RUSTFLAGS='-C target-feature=+crt-static -C strip=symbols' \
       cargo build --release --locked --bin fieldgate --target "$target" \
    && install -D "target/$target/release/fieldgate" /image/usr/local/bin/fieldgate \
    && install -D -m 644 LICENSE /image/usr/share/licenses/fieldgate/LICENSE \
    && install -d -m 1777 /image/tmp

FROM ${RUNTIME_IMAGE}
LABEL org.opencontainers.image.title="fieldgate" \
      org.opencontainers.image.description="A Kubernetes validating admission webhook that reports every fault at its field" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /image/ /
# The binary's own defaults are on loopback, which nothing outside a container can reach.
ENV FIELDGATE_LISTEN=0.0.0.0:8443 FIELDGATE_OPS_LISTEN=0.0.0.0:8080
EXPOSE 8443 8080
# A number, so that a kubelet can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/fieldgate"]
CMD ["serve"]
