FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/sightmark UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
# The dependencies first, so that a change of code does not install them again.
COPY .python-version pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra postgres --no-install-project
COPY README.md ./
COPY shared shared
COPY mobile_client mobile_client
COPY server server
RUN uv sync --frozen --no-dev --extra postgres --no-editable

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 sightmark && install -d -o sightmark -m 700 /data
COPY --from=build /opt/sightmark /opt/sightmark
ENV PATH=/opt/sightmark/bin:$PATH SIGHTMARK_DATA=/data NUMBA_CACHE_DIR=/data/compiled
USER sightmark
VOLUME /data
EXPOSE 8000
# The first start compiles the search loops.
HEALTHCHECK --interval=15s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/ready', timeout=4)"]
CMD ["sightmark", "serve", "--host", "0.0.0.0"]
