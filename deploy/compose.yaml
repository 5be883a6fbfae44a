# A team's Keycell. docs/deploying.md says what to put in deploy/.env.
name: keycell

x-keycell: &keycell
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  volumes: ["cache:/home/keycell/.cache"]
  environment:
    KEYCELL_URL: ${KEYCELL_URL:?}
    KEYCELL_SECRET_KEY: ${KEYCELL_SECRET_KEY:?}
    KEYCELL_LOG_FORMAT: json
    DATABASE_URL: postgres://keycell:${DATABASE_PASSWORD:?}@database/keycell
    CELERY_BROKER_URL: redis://broker/0
    KEYCELL_STORAGE: >-
      {"BACKEND": "storages.backends.s3.S3Storage",
       "OPTIONS": {"endpoint_url": "http://storage:8333", "bucket_name": "keycell"}}
    AWS_ACCESS_KEY_ID: keycell
    AWS_SECRET_ACCESS_KEY: ${STORAGE_PASSWORD:?}
    KEYCELL_OIDC_URL: ${KEYCELL_OIDC_URL:-}
    KEYCELL_OIDC_CLIENT_ID: ${KEYCELL_OIDC_CLIENT_ID:-}
    KEYCELL_OIDC_SECRET: ${KEYCELL_OIDC_SECRET:-}
    KEYCELL_LLM_URL: ${KEYCELL_LLM_URL:-}
    KEYCELL_LLM_MODEL: ${KEYCELL_LLM_MODEL:-}
    KEYCELL_LLM_KEY: ${KEYCELL_LLM_KEY:-}

x-worker: &worker
  <<: *keycell
  depends_on: {web: {condition: service_healthy}}

services:
  web:
    <<: *keycell
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      database: {condition: service_healthy}
      broker: {condition: service_started}
      storage: {condition: service_started}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health/')"]
      interval: 10s
      start_period: 2m
  interactive: {<<: *worker, command: [python, -m, workers, interactive]}
  batch: {<<: *worker, command: [python, -m, workers, batch]}
  train: {<<: *worker, command: [python, -m, workers, train], profiles: [cpu]}
  train-gpu:
    <<: *worker
    profiles: [gpu]
    command: [python, -m, workers, train]
    build: {context: .., dockerfile: deploy/Dockerfile, args: {TORCH_INDEX: "https://pypi.org/simple"}}
    deploy: {resources: {reservations: {devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]}}}

  database:
    image: postgres:15
    restart: unless-stopped
    environment: {POSTGRES_USER: keycell, POSTGRES_PASSWORD: "${DATABASE_PASSWORD:?}"}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck: {test: [CMD, pg_isready, -U, keycell], interval: 5s}
  broker:
    image: redis:7
    restart: unless-stopped
  storage:
    image: chrislusf/seaweedfs
    restart: unless-stopped
    command: [server, -s3, -dir=/data, -master.telemetry=false]
    environment: {AWS_ACCESS_KEY_ID: keycell, AWS_SECRET_ACCESS_KEY: "${STORAGE_PASSWORD:?}"}
    volumes: ["storage:/data"]

volumes: {cache: {}, database: {}, storage: {}}
