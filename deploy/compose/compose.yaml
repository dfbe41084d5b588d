# Roundtrip on one host, with Prometheus and Grafana. IMAGE and HOST come from ../site/site.env,
# to which .env is a link.
name: roundtrip

x-container: &container
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-settings: &settings
  ROUNDTRIP_NATS: nats://nats:4222
  ROUNDTRIP_NATS_USER: roundtrip
  ROUNDTRIP_HOST: 0.0.0.0
  ROUNDTRIP_GRPC_PORT: 8051
  ROUNDTRIP_METRICS_HOST: 0.0.0.0
  ROUNDTRIP_METRICS_PORT: 9100

x-service: &service
  <<: *container
  image: ${IMAGE}
  # Replicas call each other at the address in their heartbeats: a service name stands for them all.
  entrypoint: [sh, -c, 'ROUNDTRIP_ADVERTISE_HOST=$$(hostname -i) exec "$$@"', sh, roundtrip]
  environment: *settings
  env_file: [../secrets/nats-client.env]
  read_only: true
  stop_grace_period: 10s
  depends_on:
    nats: {condition: service_healthy}
  healthcheck:
    test:
      - CMD
      - python3
      - -c
      - |
        from urllib.request import urlopen
        assert b"\nroundtrip_ready 1" in urlopen("http://127.0.0.1:9100/metrics", timeout=3).read()
    interval: 10s
    start_period: 90s

services:
  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: *settings
      ROUNDTRIP_WEB_PORT: 8080
      ROUNDTRIP_PUBLIC_URL: https://${HOST}
      ROUNDTRIP_SIGNING_KEY_FILE: /run/secrets/signing.key
      ROUNDTRIP_TLS_CERT_FILE: /run/secrets/tls.crt
      ROUNDTRIP_TLS_KEY_FILE: /run/secrets/tls.key
    env_file: [../secrets/nats-client.env, ../secrets/load-key.env]
    secrets: [signing.key, tls.crt, tls.key]
    ports: ["443:8080", "8051:8051"]
  matchmaking:
    <<: *service
    command: [serve, matchmaking]
  engine:
    <<: *service
    command: [serve, engine]
  clock:
    <<: *service
    command: [serve, clock]
  bots:
    <<: *service
    command: [serve, bots]
  admin:
    <<: *service
    # No replica calls it, so it advertises no address.
    entrypoint: [roundtrip]
    command: [serve, admin]
    environment:
      <<: *settings
      ROUNDTRIP_ADMIN_PORT: 8081
      ROUNDTRIP_ADMIN_DATABASE: postgresql://roundtrip@postgres:5432/roundtrip
      ROUNDTRIP_ADMIN_KEY_FILE: /run/secrets/admin.key
      # For `roundtrip backup` and `restore`, which are run in this container.
      ROUNDTRIP_SIGNING_KEY_FILE: /run/secrets/signing.key
    env_file: [../secrets/nats-client.env, ../secrets/postgres.env]
    secrets: [admin.key, signing.key]
    ports: ["127.0.0.1:8081:8081"]
    networks: [default, database]
    depends_on:
      nats: {condition: service_healthy}
      postgres: {condition: service_healthy}

  postgres:
    <<: *container
    # The major version of the pg_dump in the Dockerfile.
    image: docker.io/library/postgres:15-bookworm
    entrypoint: [sh]
    command: [/etc/postgres/postgres.sh]
    user: "999:999"
    environment: {PGDATA: /var/lib/postgresql/data/roundtrip}
    env_file: [../secrets/postgres.env]
    read_only: true
    shm_size: 256mb
    stop_grace_period: 60s
    networks: [database]
    tmpfs: ["/var/run/postgresql:mode=1777"]
    volumes:
      - ../kubernetes/base/postgres.sh:/etc/postgres/postgres.sh:ro
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=/var/run/postgresql, --username=postgres]
      interval: 5s
      start_period: 120s

  nats:
    <<: *container
    image: docker.io/library/nats:2.15.1-alpine
    command: [--config, /etc/nats/nats.conf]
    environment: {GOGC: "50"}
    env_file: [../secrets/nats-client.env]
    read_only: true
    volumes:
      - ./nats.conf:/etc/nats/nats.conf:ro
      - nats:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      start_period: 120s

  nats-exporter:
    <<: *container
    image: docker.io/library/python:3.11-slim-bookworm
    entrypoint: [python3, /etc/nats_exporter.py]
    command: ["--monitor=nats:8222", --store=/data, --host=0.0.0.0]
    user: "10001"
    read_only: true
    volumes:
      - ../kubernetes/base/nats_exporter.py:/etc/nats_exporter.py:ro
      - nats:/data:ro

  prometheus:
    <<: *container
    image: docker.io/prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  grafana:
    <<: *container
    image: docker.io/grafana/grafana:12.1.0
    env_file: [../secrets/grafana.env]
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../monitoring/grafana/provisioning:/etc/grafana/provisioning:ro
      - ../monitoring/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

networks:
  database: {internal: true}

secrets:
  admin.key: {file: ../secrets/admin.key}
  signing.key: {file: ../secrets/signing.key}
  tls.crt: {file: ../secrets/tls.crt}
  tls.key: {file: ../secrets/tls.key}

volumes:
  nats:
  postgres:
  prometheus:
  grafana:
