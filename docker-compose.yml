# docker compose up                   one server, with SQLite and plain files
# docker compose --profile full up    nginx, two servers, PostgreSQL and an S3 store; see docs/deployment.md
#
# Nothing has a default password. The full stack reads its secrets from `.env`, and does not start without them.
name: sightmark

x-stateless-server: &stateless-server
  profiles: [full]
  build: .
  restart: unless-stopped
  # Compose's own check for a missing variable would also stop the single server, which needs none.
  entrypoint: [sh, -c, ': "$${SIGHTMARK_TOKEN:?set it in .env}" && exec "$$@"', sh]
  command: [sightmark, serve, --host, 0.0.0.0]
  environment:
    SIGHTMARK_DATABASE_URL: postgresql://sightmark@postgres/sightmark
    PGPASSWORD: ${POSTGRES_PASSWORD:-}
    SIGHTMARK_STORAGE_URL: s3://sightmark
    SIGHTMARK_S3_ENDPOINT: http://s3-gateway:8333
    SIGHTMARK_S3_ACCESS_KEY: sightmark
    SIGHTMARK_S3_SECRET_KEY: ${S3_SECRET_KEY:-}
    SIGHTMARK_TOKEN: ${SIGHTMARK_TOKEN:-}
    SIGHTMARK_SEARCH_KEYS: ${SIGHTMARK_SEARCH_KEYS:-}
    SIGHTMARK_PUBLIC_URL: ${SIGHTMARK_PUBLIC_URL:-}
    SIGHTMARK_TRUSTED_PROXIES: "*" # these servers publish no port, and nginx overwrites the header
  depends_on:
    postgres: {condition: service_healthy}
    s3-gateway: {condition: service_started}

services:
  server:
    profiles: ["", single] # the empty name: on when no profile is asked for
    build: .
    restart: unless-stopped
    ports: ["127.0.0.1:8000:8000"]
    environment:
      SIGHTMARK_SEARCH_KEYS: ${SIGHTMARK_SEARCH_KEYS:-}
      SIGHTMARK_PUBLIC_URL: ${SIGHTMARK_PUBLIC_URL:-}
    volumes: ["data:/data"]

  server-1: *stateless-server
  server-2: *stateless-server

  nginx:
    profiles: [full]
    image: nginx:stable
    restart: unless-stopped
    ports: ["443:443"]
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ./deploy/tls:/etc/nginx/tls:ro
    depends_on: # nginx looks the servers' addresses up when it starts
      server-1: {condition: service_healthy, restart: true}
      server-2: {condition: service_healthy, restart: true}

  postgres:
    profiles: [full]
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sightmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # the image refuses an empty one
    volumes: ["catalogue:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=sightmark]
      interval: 5s

  s3:
    profiles: [full]
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only S3's HTTP port asks for a key, and SeaweedFS opens a gRPC port wherever it opens that one. So it gets no
    # network, and s3-gateway passes requests to its S3 socket.
    network_mode: none
    entrypoint:
      - sh
      - -ec
      - |
        : "$${AWS_SECRET_ACCESS_KEY:?set S3_SECRET_KEY in .env}" # without one, it would let anyone in
        chown -R 10001:10001 /data /socket
        # SeaweedFS cannot be told to sync what S3 writes. With this attribute, the kernel syncs every write.
        chattr -R +S /data || echo "this file system cannot sync each write: see docs/deployment.md" >&2
        exec su-exec 10001:10001 weed -logtostderr=true "$$@"
      - sh
    command:
      [server, -dir=/data, -ip=127.0.0.1, -volume.max=0, -s3, -s3.localSocket=/socket/s3, -s3.port.iceberg=0]
    environment:
      AWS_ACCESS_KEY_ID: sightmark
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:-}
    volumes: ["files:/data", "s3-socket:/socket"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s

  s3-gateway:
    profiles: [full]
    image: nginx:stable
    restart: unless-stopped
    user: "10001:10001" # the socket's owner
    volumes: ["./deploy/s3-gateway.conf:/etc/nginx/nginx.conf:ro", "s3-socket:/socket"]
    depends_on:
      s3: {condition: service_healthy}

volumes:
  data:
  catalogue:
  files:
  s3-socket:
