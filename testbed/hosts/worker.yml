# One more invoker and its collector, for a testbed on another host. See docs/installing.md.
name: whiskrank-worker

services:
  runtime:
    extends: { file: ../../docker-compose.yml, service: runtime }

  invoker:
    extends: { file: ../../docker-compose.yml, service: invoker }
    command: [bash, /whiskrank/start-worker.sh]
    deploy: !reset null
    environment:
      WHISKRANK_INVOKER_ID: &id ${WHISKRANK_INVOKER_ID:?set it to a number that no other invoker has}
      WHISK_API_HOST_NAME: &main ${WHISKRANK_MAIN_ADDRESS:?set it to the private IPv4 address of the main host}
      WHISK_API_HOST_PORT: ${WHISKRANK_API_PORT:-3233}
      KAFKA_HOSTS: ${WHISKRANK_MAIN_ADDRESS:-}:${WHISKRANK_KAFKA_PORT:-19092}
      WHISKRANK_REDIS_URL: &redis-url redis://${WHISKRANK_MAIN_ADDRESS:-}:${WHISKRANK_REDIS_PORT:-16379}
      CONFIG_whisk_containerPool_userMemory: ${WHISKRANK_INVOKER_MEMORY_MB:-1024}m
      CONFIG_whisk_invoker_resource_tags: ${WHISKRANK_INVOKER_TAGS:-}
      CONFIG_whisk_couchdb_host: *main
      CONFIG_whisk_couchdb_port: ${WHISKRANK_COUCHDB_PORT:-5984}
    volumes: !override
      - ${WHISKRANK_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
      - ${WHISKRANK_DOCKER_ROOT:-/var/lib/docker}/containers:/containers:ro
      - ./start-worker.sh:/whiskrank/start-worker.sh:ro
    secrets:
      - { source: couchdb-password, target: /credentials/couchdb-password }
    depends_on: !override
      runtime: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, curl, --silent, --fail, 'http://127.0.0.1:8080/ping']
      interval: 15s
      timeout: 10s
      start_period: 10m

  # It describes the whole host, which the invoker has to itself.
  collector:
    extends: { file: ../../docker-compose.yml, service: collector }
    build: { context: ../.., dockerfile: testbed/docker/whiskrank.Dockerfile }
    command: [whiskrank, collector]
    deploy: !reset null
    cgroup: !reset null
    environment: !override
      WHISKRANK_INVOKER_ID: *id
      WHISKRANK_HARDWARE: ${WHISKRANK_HARDWARE:-}
      WHISKRANK_ZONE: ${WHISKRANK_ZONE:-}
      WHISKRANK_NODE: ${WHISKRANK_NODE:-}
      WHISKRANK_PRICE: ${WHISKRANK_PRICE:-}
      WHISKRANK_IDLE_WATTS: ${WHISKRANK_IDLE_WATTS:-}
      WHISKRANK_BUSY_WATTS: ${WHISKRANK_BUSY_WATTS:-}
      WHISKRANK_REDIS_URL: *redis-url
      WHISKRANK_LOG_LEVEL: ${WHISKRANK_LOG_LEVEL:-}
    volumes: !reset []
    # So that it never reports under an id that the invoker was refused.
    depends_on: !override
      invoker: { condition: service_healthy }

secrets:
  couchdb-password:
    file: ${WHISKRANK_COUCHDB_PASSWORD_FILE:?set it to the absolute path of a copy of couchdb-password from the main host}
