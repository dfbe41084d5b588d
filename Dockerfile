# One image for all the services: its arguments are those of `roundtrip`, such as `serve engine`.

ARG PYTHON_IMAGE=docker.io/library/python:3.11-slim-bookworm
ARG NODE_IMAGE=docker.io/library/node:22-bookworm-slim

FROM ${NODE_IMAGE} AS node

# Building the wheel builds the page, so this stage needs both languages.
FROM ${PYTHON_IMAGE} AS build
COPY --from=node /usr/local/bin/node /usr/local/bin/node
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
# hdrhistogram has no wheel for arm64, and is compiled there.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev
WORKDIR /source
COPY services/web/package.json services/web/package-lock.json services/web/
RUN cd services/web && npm ci --include=dev --no-audit --no-fund
COPY . .
# As a constraint, the lock pins what the package needs and adds none of the development tools.
RUN python3 -m venv --without-pip /opt/roundtrip \
    && python3 -m pip --python /opt/roundtrip/bin/python install \
        --no-cache-dir --constraint requirements.lock .

FROM ${PYTHON_IMAGE}
# pg_dump and pg_restore, for `roundtrip backup` and `restore`, of the manifests' PostgreSQL version.
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-client-15 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/roundtrip /opt/roundtrip
ENV PATH=/opt/roundtrip/bin:$PATH PYTHONUNBUFFERED=1
# A number, since Kubernetes cannot tell from a name that it is not root.
USER 10001:10001
ENTRYPOINT ["roundtrip"]
CMD ["--help"]
