# What sentinel.openwhisk.test.ts lays over docker-compose.yml.

x-client: &client
  environment:
    WHISKRANK_REDIS_URL: redis+sentinel://sentinel-a,sentinel-b,sentinel-c/main

x-sentinel: &sentinel
  image: redis:7.4
  # It is given an address, because a dead container loses its name and a failed look-up stalls it.
  command:
    - bash
    - -ec
    - |
      read -r primary _ < <(getent ahostsv4 redis)
      cat >/tmp/sentinel.conf <<END
      sentinel monitor main $$primary 6379 2
      sentinel down-after-milliseconds main 2000
      sentinel failover-timeout main 5000
      END
      exec redis-server /tmp/sentinel.conf --sentinel --protected-mode no
  ports: ['127.0.0.1::26379']
  depends_on:
    redis: { condition: service_healthy }

services:
  replica:
    extends: { file: docker-compose.yml, service: redis }
    command: redis-server --save '' --appendonly yes --protected-mode no --replicaof redis 6379
    ports: !override ['127.0.0.1::6379']
    volumes: !reset []
    depends_on: [redis]

  sentinel-a: *sentinel
  sentinel-b: *sentinel
  sentinel-c: *sentinel

  controller: *client
  invoker: *client
  collector: *client
  agent: *client
  selector: *client
