# Laid over docker-compose.yml, it offers other hosts what an invoker and a collector need, on one
# private address. The loopback ports stay. docs/installing.md gives the steps.
x-address: ${WHISKRANK_MAIN_ADDRESS:?set it to the private IPv4 address of this host}

services:
  couchdb:
    ports: ['${WHISKRANK_MAIN_ADDRESS:-127.0.0.1}:${WHISKRANK_COUCHDB_PORT:-5984}:5984']

  kafka:
    environment:
      # A client leaves the address that it was given for the one that the broker advertises.
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,OUTSIDE://${WHISKRANK_MAIN_ADDRESS:-127.0.0.1}:${WHISKRANK_KAFKA_PORT:-19092}
    ports: ['${WHISKRANK_MAIN_ADDRESS:-127.0.0.1}:${WHISKRANK_KAFKA_PORT:-19092}:9094']

  redis:
    ports: ['${WHISKRANK_MAIN_ADDRESS:-127.0.0.1}:${WHISKRANK_REDIS_PORT:-16379}:6379']

  controller:
    ports: ['${WHISKRANK_MAIN_ADDRESS:-127.0.0.1}:${WHISKRANK_API_PORT:-3233}:8080']
