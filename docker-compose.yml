# OpenWhisk with WhiskRank on one host. docs/variables.md lists the variables.
name: whiskrank

x-service: &service
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: '2' }
  # A change of shape recreates every service, so that no ping or slot of the old one is left.
  labels:
    whiskrank.shape: >-
      ${WHISKRANK_INVOKERS:-4} x ${WHISKRANK_INVOKER_MEMORY_MB:-1024} MB, ${WHISKRANK_CPU:-auto}
      ${WHISKRANK_INVOKER_TAGS:-} ${WHISKRANK_STEM_CELLS:-}

# Only the host service builds this image, so every other that runs it must depend on that one.
x-whiskrank: &whiskrank
  <<: *service
  image: ${COMPOSE_PROJECT_NAME}-node
  pull_policy: never
  init: true

x-testbed: &testbed
  <<: *whiskrank
  user: root
  environment:
    WHISKRANK_PROJECT: ${COMPOSE_PROJECT_NAME}
    WHISKRANK_INVOKERS: ${WHISKRANK_INVOKERS:-4}
    WHISKRANK_INVOKER_MEMORY_MB: ${WHISKRANK_INVOKER_MEMORY_MB:-1024}
    WHISKRANK_CPU: ${WHISKRANK_CPU:-auto}
    WHISKRANK_STEM_CELLS: ${WHISKRANK_STEM_CELLS:-}
    WHISKRANK_RUNTIME_IMAGE: &runtime-image openwhisk/action-nodejs-v20:1.22.0
    WHISKRANK_API_PORT: ${WHISKRANK_API_PORT:-3233}
    WHISKRANK_COUCHDB_PORT: ${WHISKRANK_COUCHDB_PORT:-5984}

# For the services that a placement waits on. Docker's default is 1024.
x-cpu-priority: &cpu-priority 16384

# Every check starts a process in the container, which costs more than the check itself.
x-health: &health
  interval: 5s
  timeout: 10s
  retries: 6
  # For a slow host. The services database and ready end a start that cannot succeed much sooner.
  start_period: 10m

x-openwhisk: &openwhisk
  PORT: 8080
  JAVA_OPTS: ${WHISKRANK_JAVA_OPTS:--Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC}
  KAFKA_HOSTS: kafka:9092
  # Never contacted, but an invoker will not start without a value.
  ZOOKEEPER_HOSTS: unused:2181
  # The image is the one that the runtime service pulls.
  # An invoker's start script fills in the stem cells. By default there are none, as they take
  # memory from every invoker and favour one size of action.
  RUNTIMES_MANIFEST: >-
    {"runtimes": {"nodejs": [{"kind": "nodejs:20", "default": true, "deprecated": false,
    "image": {"prefix": "openwhisk", "name": "action-nodejs-v20", "tag": "1.22.0"}, "stemCells": [],
    "attached": {"attachmentName": "codefile", "attachmentType": "text/plain"}}]}}
  CONFIG_logback_log_level: ${WHISKRANK_OPENWHISK_LOG_LEVEL:-INFO}
  # On a busy host the default of 5 s ends a JVM that is starting.
  CONFIG_akka_loggerStartupTimeout: 60s
  CONFIG_pekko_loggerStartupTimeout: 60s
  CONFIG_kamon_modules_statsdReporter_enabled: 'false'
  # It wakes every JVM each millisecond, which takes a twentieth of a small host.
  CONFIG_kamon_modules_processMetrics_enabled: 'false'
  CONFIG_whisk_userEvents_enabled: 'true'
  CONFIG_whisk_memory_max: ${WHISKRANK_MAX_ACTION_MB:-512}m
  CONFIG_whisk_couchdb_provider: CouchDB
  CONFIG_whisk_couchdb_protocol: http
  CONFIG_whisk_couchdb_host: couchdb
  CONFIG_whisk_couchdb_port: 5984
  CONFIG_whisk_couchdb_username: whisk
  CONFIG_whisk_couchdb_databases_WhiskAuth: whisk_subjects
  CONFIG_whisk_couchdb_databases_WhiskEntity: whisk_entities
  CONFIG_whisk_couchdb_databases_WhiskActivation: whisk_activations

# Only database and ready wait for the health of the services that they watch. If Compose waited too,
# it would report a failure before they could name its cause.
x-watched: &watched { condition: service_started, restart: true }

x-openwhisk-needs: &openwhisk-needs
  database: { condition: service_healthy }
  kafka: { condition: service_started, restart: true }

x-controller-settings:
  &controller-settings # Serves OpenWhisk's metrics and the plugin's at /metrics, on the API's port.
  CONFIG_whisk_metrics_prometheusEnabled: 'true'
  METRICS_KAMON: 'true'
  METRICS_KAMON_TAGS: 'true'
  CONFIG_whisk_info_date: unknown
  CONFIG_whisk_info_buildNo: whiskrank-testbed
  LIMITS_ACTIONS_INVOKES_PERMINUTE: 60000
  LIMITS_ACTIONS_INVOKES_CONCURRENT: &concurrent-calls 5000
  LIMITS_TRIGGERS_FIRES_PERMINUTE: 60000
  LIMITS_ACTIONS_SEQUENCE_MAXLENGTH: 50

x-invoker-settings: &invoker-settings
  WHISKRANK_PROJECT: ${COMPOSE_PROJECT_NAME}
  WHISKRANK_INVOKER_TAGS: ${WHISKRANK_INVOKER_TAGS:-}
  WHISKRANK_STEM_CELLS: ${WHISKRANK_STEM_CELLS:-}
  WHISK_API_HOST_PROTO: http
  WHISK_API_HOST_PORT: 8080
  CONFIG_whisk_containerFactory_containerArgs_network: ${COMPOSE_PROJECT_NAME}_default
  CONFIG_whisk_docker_containerFactory_useRunc: 'false'

# The profile fpc is a second cluster. It shares only Kafka, CouchDB and the invokers' CPU groups.
x-fpc-settings: &fpc-settings
  CONFIG_whisk_kafka_topics_prefix: fpc-
  CONFIG_whisk_kafka_topics_userEvent_prefix: fpc-
  # Each cluster caches actions, and would not hear of the other's changes.
  CONFIG_whisk_couchdb_databases_WhiskEntity: whisk_fpc_entities
  CONFIG_whisk_etcd_hosts: etcd:2379
  CONFIG_whisk_etcd_pool_threads: 10
  # In seconds. The leases must outlast the pauses that `whiskrank compare` makes.
  CONFIG_whisk_etcd_lease_timeout: 604800
  CONFIG_whisk_scheduler_grpc_tls: 'false'

services:
  # Only pulls the image. An invoker's own pull would count against its one-minute start limit.
  runtime:
    <<: *service
    image: *runtime-image
    entrypoint: ['true']
    network_mode: none

  # Generates the credentials and shares out the CPU. It stops last, and cleans up.
  host:
    <<: *testbed
    build: { context: ., dockerfile: testbed/docker/whiskrank.Dockerfile }
    command: [testbed, host]
    network_mode: none
    cgroup: host
    volumes:
      - &docker-socket ${WHISKRANK_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
      - /sys/fs/cgroup:/host/cgroup
      - credentials:/credentials
      - plan:/plan
    depends_on:
      runtime: { condition: service_completed_successfully }
    healthcheck: &marked-healthy { <<: *health, test: [CMD, test, -e, /tmp/healthy] }
    stop_grace_period: 2m

  couchdb:
    <<: *service
    image: couchdb:3.4.3
    command:
      - sh
      - -ec
      - |
        COUCHDB_PASSWORD=$$(cat /credentials/couchdb-password)
        export COUCHDB_PASSWORD COUCHDB_USER=whisk
        printf '[log]\nlevel = warning\n' >/opt/couchdb/etc/default.d/20-quiet.ini
        exec /docker-entrypoint.sh /opt/couchdb/bin/couchdb
    ports: ['127.0.0.1:${WHISKRANK_COUCHDB_PORT:-5984}:5984']
    volumes: [credentials:/credentials:ro, couchdb:/opt/couchdb/data]
    depends_on:
      host: { condition: service_healthy }
    healthcheck: { <<: *health, test: [CMD, bash, -c, '</dev/tcp/127.0.0.1/5984'], interval: 15s }

  # Healthy once the three stores have started, and OpenWhisk has its databases.
  database:
    <<: *testbed
    command: [testbed, database]
    volumes: [*docker-socket, credentials:/credentials:ro]
    tmpfs: [/tmp]
    depends_on: { couchdb: *watched, kafka: *watched, redis: *watched }
    healthcheck: *marked-healthy

  kafka:
    <<: *service
    image: apache/kafka:3.9.1
    # Old pings would bring back ghost invokers, and old calls would run again.
    command: [bash, -ec, 'rm -rf /tmp/kafka-logs; exec /etc/kafka/docker/run']
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:9092,CONTROLLER://localhost:9093,OUTSIDE://:9094
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,OUTSIDE://127.0.0.1:${WHISKRANK_KAFKA_PORT:-19092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,OUTSIDE:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /tmp/kafka-logs
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_HEAP_OPTS: -Xmx512m
      KAFKA_JVM_PERFORMANCE_OPTS: -XX:TieredStopAtLevel=1
      KAFKA_LOG4J_ROOT_LOGLEVEL: WARN
      KAFKA_LOG4J_LOGGERS: kafka=WARN,org.apache.kafka=WARN
    ports: ['127.0.0.1:${WHISKRANK_KAFKA_PORT:-19092}:9094']
    healthcheck: { <<: *health, test: [CMD, bash, -c, '</dev/tcp/127.0.0.1/9092'] }

  redis:
    <<: *service
    image: redis:7.4
    # A full Redis must refuse writes, so that calls fall back and are counted. Eviction would
    # silently drop a whole key: the event stream, the agent's lease or the off switch.
    # The append-only file keeps what the operator chose, even if Redis is killed.
    command: redis-server --save '' --appendonly yes --maxmemory 256mb --maxmemory-policy noeviction
    cpu_shares: *cpu-priority
    ports: ['127.0.0.1:${WHISKRANK_REDIS_PORT:-16379}:6379']
    volumes: [redis:/data]
    # Without -e, the error of a Redis that is still loading would pass.
    healthcheck: { <<: *health, test: [CMD, redis-cli, -e, ping], interval: 15s }

  controller:
    <<: *service
    # The tag is part of the name, so that another tag is built and not mistaken for this one.
    image: ${COMPOSE_PROJECT_NAME}-controller:${WHISKRANK_CONTROLLER_TAG:-${WHISKRANK_OPENWHISK_TAG:-ef725a6}}
    pull_policy: never
    build:
      context: .
      dockerfile: testbed/docker/controller.Dockerfile
      args:
        TAG: ${WHISKRANK_CONTROLLER_TAG:-${WHISKRANK_OPENWHISK_TAG:-ef725a6}}
    cpu_shares: *cpu-priority
    environment:
      <<: [*controller-settings, *openwhisk]
      WHISKRANK_BALANCER: ${WHISKRANK_BALANCER:-whiskrank}
      WHISKRANK_REDIS_URL: &redis-url redis://redis:6379
      WHISKRANK_TIMEOUT_MS: ${WHISKRANK_TIMEOUT_MS:-}
      WHISKRANK_MAX_HOLD_MS: ${WHISKRANK_MAX_HOLD_MS:-}
      WHISKRANK_MAX_HELD: ${WHISKRANK_MAX_HELD:-}
      WHISKRANK_MODE: ${WHISKRANK_MODE:-}
      WHISKRANK_NAMESPACES: ${WHISKRANK_NAMESPACES:-}
      CONFIG_whisk_spi_EntitlementSpiProvider: org.apache.openwhisk.core.entitlement.LocalEntitlementProvider
      CONFIG_whisk_loadbalancer_managedFraction: 100%
    ports: ['127.0.0.1:${WHISKRANK_API_PORT:-3233}:8080']
    volumes: [credentials:/credentials:ro]
    depends_on: *openwhisk-needs
    healthcheck: &answers-ping
      <<: *health
      test: [CMD, curl, --silent, --fail, 'http://127.0.0.1:8080/ping']
      interval: 15s

  # Their health is the controller's view of them, which the ready service checks.
  invoker:
    <<: *service
    image: ${COMPOSE_PROJECT_NAME}-invoker:${WHISKRANK_OPENWHISK_TAG:-ef725a6}
    pull_policy: never
    build: &invoker-build
      context: .
      dockerfile: testbed/docker/invoker.Dockerfile
      args:
        TAG: ${WHISKRANK_OPENWHISK_TAG:-ef725a6}
    deploy: &one-for-each-invoker
      replicas: ${WHISKRANK_INVOKERS:-4}
    environment:
      <<: [*invoker-settings, *openwhisk]
      WHISK_API_HOST_NAME: controller
      WHISKRANK_INVOKER_PLUGIN: ${WHISKRANK_INVOKER_PLUGIN:-on}
      WHISKRANK_REDIS_URL: *redis-url
      CONFIG_whisk_spi_InvokerServerProvider: org.apache.openwhisk.core.invoker.DefaultInvokerServer
    volumes: &invoker-volumes
      - *docker-socket
      - ${WHISKRANK_DOCKER_ROOT:-/var/lib/docker}/containers:/containers:ro
      - credentials:/credentials:ro
      - plan:/plan:ro
    depends_on:
      <<: *openwhisk-needs
      host: &after-host { condition: service_healthy, restart: true }
    stop_grace_period: 45s

  collector:
    <<: *whiskrank
    command: [bash, start-collector.sh]
    deploy: *one-for-each-invoker
    # To count the runnable threads of the invoker's containers.
    pid: host
    cgroup: host
    cap_drop: [ALL]
    environment:
      WHISKRANK_REDIS_URL: *redis-url
      WHISKRANK_HARDWARE: ${WHISKRANK_HARDWARE:-}
      WHISKRANK_ZONE: ${WHISKRANK_ZONE:-}
      WHISKRANK_NODE: ${WHISKRANK_NODE:-}
      WHISKRANK_PRICE: ${WHISKRANK_PRICE:-}
      WHISKRANK_IDLE_WATTS: ${WHISKRANK_IDLE_WATTS:-}
      WHISKRANK_BUSY_WATTS: ${WHISKRANK_BUSY_WATTS:-}
      WHISKRANK_CGROUP_ROOT: /host/cgroup
      WHISKRANK_LOG_LEVEL: ${WHISKRANK_LOG_LEVEL:-}
    volumes: [/sys/fs/cgroup:/host/cgroup:ro, plan:/plan:ro]
    depends_on:
      host: *after-host
      redis: { condition: service_started }

  agent:
    <<: *whiskrank
    cpu_shares: *cpu-priority
    cap_drop: [ALL]
    # So that WHISKRANK_POLICY can be the plain name of a file in WHISKRANK_MODEL_DIR.
    working_dir: /models
    environment:
      WHISKRANK_POLICY: ${WHISKRANK_POLICY:-}
      WHISKRANK_CONTAINERS: ${WHISKRANK_CONTAINERS:-}
      WHISKRANK_EXPLORATION: ${WHISKRANK_EXPLORATION:-}
      WHISKRANK_STANDING_MS: ${WHISKRANK_STANDING_MS:-}
      WHISKRANK_PROFILES: ${WHISKRANK_PROFILES:-}
      WHISKRANK_REDIS_URL: *redis-url
      WHISKRANK_KAFKA_BROKERS: kafka:9092
      WHISKRANK_TRAJECTORY_DIR: /trajectories
      WHISKRANK_HTTP_HOST: 0.0.0.0
      WHISKRANK_HTTP_ALLOWED_HOSTS: ${WHISKRANK_HTTP_ALLOWED_HOSTS:-}
      # For `docker compose exec agent whiskrank doctor`. The agent does not read it.
      WHISKRANK_OPENWHISK_URL: http://controller:8080
      WHISKRANK_LOG_LEVEL: ${WHISKRANK_LOG_LEVEL:-}
    ports: ['127.0.0.1:${WHISKRANK_AGENT_PORT:-9464}:9464']
    volumes: ['${WHISKRANK_MODEL_DIR:-./models}:/models:ro', trajectories:/trajectories]
    depends_on:
      host: { condition: service_started }
      redis: { condition: service_started }
    healthcheck:
      <<: *health
      test:
        - CMD
        - bash
        - -c
        - exec 3<>/dev/tcp/127.0.0.1/9464; printf 'GET /ready HTTP/1.0\r\n\r\n' >&3; grep -q ' 200 ' <&3

  # Open to tenants' traffic, so it yields the CPU to everything else.
  selector:
    <<: *whiskrank
    command: [whiskrank, selector]
    cpu_shares: 256
    cap_drop: [ALL]
    environment:
      WHISKRANK_SELECTOR: ${WHISKRANK_SELECTOR:-}
      WHISKRANK_SELECTOR_RATE: ${WHISKRANK_SELECTOR_RATE:-}
      WHISKRANK_SELECTOR_HOST: 0.0.0.0
      WHISKRANK_REDIS_URL: *redis-url
      WHISKRANK_OPENWHISK_URL: http://controller:8080
      WHISKRANK_LOG_LEVEL: ${WHISKRANK_LOG_LEVEL:-}
    ports: ['127.0.0.1:${WHISKRANK_SELECTOR_PORT:-9465}:9465']
    depends_on:
      host: { condition: service_started }
      redis: { condition: service_started }
    healthcheck: { <<: *health, test: [CMD, bash, -c, '</dev/tcp/127.0.0.1/9465'], interval: 15s }

  # It ends, so every `up` runs it again. It restarts ready, which then judges that `up`.
  recheck:
    <<: *testbed
    command: [testbed, recheck]
    network_mode: none
    volumes: [*docker-socket]
    depends_on:
      controller: *watched
      invoker: *watched
      collector: *watched
      agent: *watched
      selector: *watched

  # Healthy while every invoker is. Its log says how to connect.
  ready:
    <<: *testbed
    command: [testbed, ready]
    volumes: [*docker-socket, credentials:/credentials:ro, plan:/plan:ro]
    # Or the mark of an earlier run would pass for health just after a restart.
    tmpfs: [/tmp]
    depends_on:
      recheck: { condition: service_completed_successfully, restart: true }
    healthcheck: *marked-healthy

  # Makes `up` wait for the verdict of ready, and print it, before it looks at the other services.
  gate:
    <<: *whiskrank
    command: [sleep, infinity]
    network_mode: none
    cap_drop: [ALL]
    depends_on:
      ready: { condition: service_healthy }

  etcd:
    <<: *service
    profiles: [fpc]
    image: quay.io/coreos/etcd:v3.4.16
    command:
      - /usr/local/bin/etcd
      - --data-dir=/data/etcd
      - --listen-client-urls=http://0.0.0.0:2379
      - --advertise-client-urls=http://etcd:2379
      - --auto-compaction-retention=1h
    cpu_shares: *cpu-priority
    # Old keys would name queues and containers that are gone.
    tmpfs: [/data]
    depends_on:
      kafka: { condition: service_started, restart: true }

  fpc-scheduler:
    <<: *service
    profiles: [fpc]
    image: ${COMPOSE_PROJECT_NAME}-fpc-scheduler:${WHISKRANK_OPENWHISK_TAG:-ef725a6}
    pull_policy: never
    build:
      context: .
      dockerfile: testbed/docker/fpc.Dockerfile
      args: { SERVICE: scheduler, TAG: '${WHISKRANK_OPENWHISK_TAG:-ef725a6}' }
    cpu_shares: *cpu-priority
    environment:
      <<: [*fpc-settings, *openwhisk]
      WHISK_SCHEDULER_ENDPOINTS_HOST: fpc-scheduler
      WHISK_SCHEDULER_ENDPOINTS_RPCPORT: 13001
      WHISK_SCHEDULER_ENDPOINTS_AKKAPORT: 25520
      CONFIG_akka_remote_artery_canonical_hostname: fpc-scheduler
      CONFIG_akka_remote_artery_canonical_port: 25520
      CONFIG_akka_cluster_seedNodes_0: akka://scheduler-actor-system@fpc-scheduler:25520
      CONFIG_whisk_spi_DurationCheckerProvider: org.apache.openwhisk.core.scheduler.queue.NoopDurationCheckerProvider
      # The checker does not use it, but it must have a value.
      CONFIG_whisk_durationChecker_timeWindow: 1d
      LIMITS_ACTIONS_INVOKES_CONCURRENT: *concurrent-calls
    volumes: [credentials:/credentials:ro]
    depends_on: &fpc-needs
      <<: *openwhisk-needs
      etcd: { condition: service_started, restart: true }
    healthcheck: *answers-ping

  fpc-invoker:
    <<: *service
    profiles: [fpc]
    image: ${COMPOSE_PROJECT_NAME}-fpc-invoker:${WHISKRANK_OPENWHISK_TAG:-ef725a6}
    pull_policy: never
    build: *invoker-build
    deploy: *one-for-each-invoker
    environment:
      <<: [*fpc-settings, *invoker-settings, *openwhisk]
      # No project's name has capitals, so these invokers' containers are no other's.
      WHISKRANK_PROJECT: ${COMPOSE_PROJECT_NAME}_FPC
      WHISK_API_HOST_NAME: fpc-controller
      CONFIG_whisk_spi_InvokerProvider: org.apache.openwhisk.core.invoker.FPCInvokerReactive
      CONFIG_whisk_spi_InvokerServerProvider: org.apache.openwhisk.core.invoker.FPCInvokerServer
      CONFIG_whisk_invoker_containerCreation_maxPeek: 500
      # So that a disabled invoker removes all its containers at once. Nothing else reads it.
      CONFIG_whisk_containerPool_batchDeletionSize: 10000
    volumes: *invoker-volumes
    depends_on:
      <<: *fpc-needs
      host: *after-host
    stop_grace_period: 45s

  # Healthy while every invoker is.
  fpc-controller:
    <<: *service
    profiles: [fpc]
    image: ${COMPOSE_PROJECT_NAME}-fpc-controller:${WHISKRANK_OPENWHISK_TAG:-ef725a6}
    pull_policy: never
    build:
      context: .
      dockerfile: testbed/docker/fpc.Dockerfile
      args: { SERVICE: controller, TAG: '${WHISKRANK_OPENWHISK_TAG:-ef725a6}' }
    cpu_shares: *cpu-priority
    environment:
      <<: [*fpc-settings, *controller-settings, *openwhisk]
      CONFIG_whisk_spi_LoadBalancerProvider: org.apache.openwhisk.core.loadBalancer.FPCPoolBalancer
      CONFIG_whisk_spi_EntitlementSpiProvider: org.apache.openwhisk.core.entitlement.FPCEntitlementProvider
      CONFIG_akka_actor_provider: cluster
      CONFIG_akka_remote_artery_canonical_hostname: fpc-controller
    ports: ['127.0.0.1:${WHISKRANK_FPC_API_PORT:-3234}:8080']
    volumes: [credentials:/credentials:ro]
    depends_on: *fpc-needs
    healthcheck:
      <<: *answers-ping
      test:
        - CMD-SHELL
        - test "$$(curl --silent http://127.0.0.1:8080/invokers/healthy/count)" = ${WHISKRANK_INVOKERS:-4}

volumes:
  couchdb:
  credentials:
  plan:
  redis:
  trajectories:
