ARG BASE=python:3.11-slim-bookworm
FROM ${BASE}

# Fallback fonts, so that Chinese names and emoji show in plots.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-wqy-microhei fonts-symbola \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home am4lab \
    && install -d -o am4lab -g am4lab -m 700 /data

COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY solver /src/solver
COPY bot /src/bot
COPY cogs /src/cogs
RUN python3 -m venv /opt/am4lab \
    && /opt/am4lab/bin/pip install --no-cache-dir -c /src/constraints.txt /src

ENV PATH=/opt/am4lab/bin:$PATH \
    AM4LAB_DATA_DIR=/data \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
# Builds the font cache now, rather than at every first start.
RUN am4lab line --x1 0 --y1 0 --x2 1 --y2 1 --plot /dev/null

VOLUME /data
HEALTHCHECK --interval=60s --timeout=10s --start-period=60s CMD ["am4lab", "health"]
ENTRYPOINT ["am4lab"]
CMD ["run"]
