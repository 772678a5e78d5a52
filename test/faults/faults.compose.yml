# What faults.openwhisk.test.ts lays over docker-compose.yml.

x-agent: &agent
  environment:
    WHISKRANK_KAFKA_BROKERS: kafka-relay:9095
    WHISKRANK_TRAJECTORY_DIR: ''

services:
  agent: *agent

  second-agent:
    <<: *agent
    extends: { file: docker-compose.yml, service: agent }
    ports: !override ['127.0.0.1:${WHISKRANK_SECOND_AGENT_PORT}:9464']

  controller:
    environment:
      WHISKRANK_REPORT_MS: ${WHISKRANK_REPORT_MS}
      # So that every outage of Redis meets its missing name, and not only one that outlasts the cache.
      JAVA_TOOL_OPTIONS: -Dsun.net.inetaddr.ttl=0

  # A listener for the agents alone, which they can reach only through the relay.
  kafka:
    environment:
      KAFKA_LISTENERS: INSIDE://:9092,CONTROLLER://localhost:9093,OUTSIDE://:9094,AGENTS://:9095
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,OUTSIDE://127.0.0.1:${WHISKRANK_KAFKA_PORT},AGENTS://kafka-relay:9095
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,OUTSIDE:PLAINTEXT,AGENTS:PLAINTEXT

  kafka-relay:
    image: node:20-bookworm-slim
    init: true
    command:
      - node
      - --eval
      - |
        net.createServer((agent) => {
          stream.pipeline(agent, net.connect(9095, 'kafka'), agent, () => {});
        }).listen(9095);
