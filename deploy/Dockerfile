FROM rust:1.95-bookworm AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock README.md ./
COPY config config
COPY src src
RUN cargo build --release --locked --bin linktally

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 linktally \
    && install -d -o linktally -m 0700 /var/lib/linktally /var/backups/linktally
COPY --from=build /build/target/release/linktally /usr/bin/linktally
USER linktally
ENV LINKTALLY_DATA_DIR=/var/lib/linktally LINKTALLY_HEALTH__PORT=9464
# The rest of the container may be read-only.
ENV SQLITE_TMPDIR=/var/lib/linktally
VOLUME /var/lib/linktally
HEALTHCHECK CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:9464/healthz"]
ENTRYPOINT ["linktally"]
CMD ["serve"]
