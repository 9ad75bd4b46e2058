ARG BASE_IMAGE=python:3.13-slim

FROM ${BASE_IMAGE} AS build
# Any of s3, cluster, parquet, excel, teacher and plot, as in "[s3,teacher]". A server needs at most s3.
ARG EXTRAS=""
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/firth \
    && /opt/firth/bin/pip install --no-cache-dir --constraint constraints.txt ".${EXTRAS}" \
    && /opt/firth/bin/pip uninstall --yes --quiet pip setuptools \
    && find /opt/firth -type d -name tests -prune -exec rm -r {} +

FROM ${BASE_IMAGE}
RUN useradd --uid 10001 --no-create-home firth && install -d -o firth /data /data/artifacts /data/cache
COPY --from=build /opt/firth /opt/firth
# The store is named, so a forgotten volume shows as "not ready" instead of as the starter model.
# The user has no home, so every cache is under /data/cache: a volume there keeps teachers and compiled kernels.
ENV PATH=/opt/firth/bin:$PATH \
    FIRTH_HOST=0.0.0.0 \
    FIRTH_STORE=/data/artifacts \
    FIRTH_DOWNLOAD_DIR=/data/cache/downloads \
    HF_HOME=/data/cache/huggingface \
    MPLCONFIGDIR=/data/cache/matplotlib \
    NUMBA_CACHE_DIR=/data/cache/numba
USER 10001
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s CMD ["python3", "-c", "import http.client, os; p = os.getenv('FIRTH_PORT', ''); c = http.client.HTTPConnection('127.0.0.1', int(p) if p.isdigit() else 8000); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["firth"]
CMD ["serve"]
