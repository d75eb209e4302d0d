# onsale's three roles and their stores. There are no default secrets:
#
#   for name in POSTGRES_PASSWORD REDIS_PASSWORD NATS_TOKEN ONSALE_ADMIN_KEY ONSALE_SHOP_KEY ONSALE_BUYER_SECRET; do
#     echo "$name=$(openssl rand -hex 32)"
#   done > .env
#   docker compose up --build --wait --scale gateway=2 --scale writer=2
#   docker compose port gateway 8080
name: onsale

x-settings: &settings
  ONSALE_LISTEN: 0.0.0.0:8080
  ONSALE_METRICS_LISTEN: 0.0.0.0:9090
  ONSALE_POSTGRES_URL: postgres://onsale:${POSTGRES_PASSWORD:?see the top of compose.yaml}@postgres/onsale?sslmode=disable
  ONSALE_REDIS_URL: redis://default:${REDIS_PASSWORD:?see the top of compose.yaml}@redis:6379
  ONSALE_NATS_URL: nats://${NATS_TOKEN:?see the top of compose.yaml}@nats:4222
  ONSALE_NATS_SYNCED: "true" # see sync_interval below

x-role: &role
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  environment: *settings
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/readyz"]
    interval: 5s
    timeout: 3s
    start_period: 30s
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    nats: { condition: service_healthy }

services:
  gateway:
    <<: *role
    command: [serve, gateway]
    environment:
      <<: *settings
      ONSALE_ADMIN_KEY: ${ONSALE_ADMIN_KEY:?see the top of compose.yaml}
      ONSALE_SHOP_KEY: ${ONSALE_SHOP_KEY:?see the top of compose.yaml}
      ONSALE_BUYER_SECRET: ${ONSALE_BUYER_SECRET:?see the top of compose.yaml}
    ports:
      - 127.0.0.1:8080-8089:8080 # each replica takes one port of the range
    ulimits:
      nofile: 65536

  reserver:
    <<: *role
    command: [serve, reserver]

  writer:
    <<: *role
    command: [serve, writer]

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    command: [postgres, --max_connections=300, --shared_buffers=256MB, --max_wal_size=4GB, --jit=off]
    shm_size: 256m
    environment:
      POSTGRES_USER: onsale
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see the top of compose.yaml}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's set-up phase already answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=onsale]
      interval: 2s
      start_period: 60s

  # No volume: onsale rebuilds Redis from PostgreSQL.
  redis:
    image: redis:7.2-alpine
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?see the top of compose.yaml}
      - --maxmemory-policy
      - noeviction
      - --save
      - ""
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see the top of compose.yaml}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      start_period: 10s

  nats:
    image: nats:2.15-alpine
    restart: unless-stopped
    command: [--config, /etc/nats/onsale.conf]
    configs:
      - { source: nats, target: /etc/nats/onsale.conf }
    volumes:
      - nats:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 2s
      start_period: 30s

configs:
  nats:
    content: |
      http: 127.0.0.1:8222
      authorization { token: "${NATS_TOKEN:?see the top of compose.yaml}" }
      jetstream {
        store_dir: /data
        sync_interval: always
      }

volumes:
  postgres:
  nats:
