# What broken-start.openwhisk.test.ts lays over docker-compose.yml. A variable turns each fault on.
services:
  runtime:
    image: ${BROKEN_RUNTIME_IMAGE:-openwhisk/action-nodejs-v20:1.22.0}
    pull_policy: never

  couchdb:
    environment:
      ERL_FLAGS: ${BROKEN_COUCHDB_FLAGS:-}

  agent:
    restart: ${BROKEN_AGENT_RESTART:-no}

  invoker:
    cpus: ${SLOW_INVOKER_CORES:-0}
    environment:
      # With the name of no network, the invoker runs but Docker starts none of its containers.
      CONFIG_whisk_containerFactory_containerArgs_network: ${BROKEN_ACTION_NETWORK:-${COMPOSE_PROJECT_NAME}_default}
