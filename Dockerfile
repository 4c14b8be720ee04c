ARG BUILDER=rust:1.95-bookworm

FROM ${BUILDER} AS build
WORKDIR /build
COPY . .
# The service reads no files, so the code for PDFs and images is left out.
# With an explicit target, build scripts and macros are still linked dynamically, as they must be.
RUN target="$(rustc --print host-tuple)" \
    && RUSTFLAGS="-C target-feature=+crt-static" cargo build --release --locked --no-default-features --features cli --target "$target" \
    && cp "target/$target/release/fillplan" /fillplan

FROM scratch
COPY --from=build /fillplan /fillplan
USER 65532:65532
# Probes and published ports arrive at the container's address, not at loopback.
ENV FILLPLAN_LISTEN=0.0.0.0:7411 FILLPLAN_LOG_FORMAT=json
EXPOSE 7411
HEALTHCHECK --interval=10s --timeout=3s --start-period=2s CMD ["/fillplan", "health"]
ENTRYPOINT ["/fillplan"]
