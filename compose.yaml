# A school's Cairn behind HTTPS. Put CAIRN_DOMAIN and POSTGRES_PASSWORD in .env; see docs/running.md.
x-cairn: &cairn
  build: .
  image: cairn
  restart: unless-stopped
  volumes: [data:/data]
  environment:
    CAIRN_URL: https://${CAIRN_DOMAIN:?set CAIRN_DOMAIN in .env}
    # Only the proxy can reach the web service, whose port is not published.
    CAIRN_TRUSTED_PROXY: "*"
    CAIRN_LOG_LEVEL: INFO
    DATABASE_URL: postgres://cairn:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@database/cairn
    REDIS_URL: redis://redis/0

x-after-web: &after-web
  # The web service runs the migrations.
  depends_on:
    web: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *cairn
    depends_on:
      database: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]
      interval: 10s
      start_period: 60s
  short-jobs:
    <<: [*cairn, *after-web]
    command: celery -A cairn.celery worker --queues short --concurrency 2
  long-jobs:
    <<: [*cairn, *after-web]
    command: celery -A cairn.celery worker --queues long --concurrency 1
  beat:
    <<: [*cairn, *after-web]
    command: celery -A cairn.celery beat
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${CAIRN_DOMAIN} --to web:8000
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: cairn
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, localhost, -U, cairn]
      interval: 5s
  redis:
    # Jobs live in the database, so Redis needs no disk.
    image: redis:7
    restart: unless-stopped
    command: redis-server --save ""

volumes:
  data:
  database:
  certificates:
