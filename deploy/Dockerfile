# The aggregator. Build it in the repository's root: docker build -f deploy/Dockerfile -t fedkey .
FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/fedkey \
    && /opt/fedkey/bin/pip install --no-cache-dir -c constraints.txt '.[postgresql]'

FROM python:3.11-slim
COPY --from=build /opt/fedkey /opt/fedkey
# A new named volume takes this folder's owner and mode.
RUN useradd --uid 10001 fedkey && install -d -m 700 -o fedkey /data
USER 10001
ENV PATH=/opt/fedkey/bin:$PATH FEDKEY_HOST=0.0.0.0
VOLUME /data
EXPOSE 8000
CMD ["fedkey", "serve", "--data", "/data"]
