# What features.openwhisk.test.ts lays over docker-compose.yml.

x-features: &features
  CONFIG_whisk_concurrencyLimit_max: 4
  # Only an action of 256 MB can take the stem cell.
  RUNTIMES_MANIFEST: >-
    {"runtimes": {"nodejs": [{"kind": "nodejs:20", "default": true, "deprecated": false,
    "image": {"prefix": "openwhisk", "name": "action-nodejs-v20", "tag": "1.22.0"},
    "attached": {"attachmentName": "codefile", "attachmentType": "text/plain"},
    "stemCells": [{"initialCount": 1, "memory": "256 MB"}]}]}}

x-clustered: &clustered
  <<: *features
  # Of three invokers, 0 and 1 take ordinary actions and 2 takes blackbox ones.
  CONFIG_whisk_loadbalancer_managedFraction: 60%
  CONFIG_akka_actor_provider: cluster
  CONFIG_akka_cluster_seedNodes_0: akka://controller-actor-system@controller:25520
  # The default takes a controller that is short of CPU for a dead one.
  CONFIG_akka_cluster_failureDetector_acceptableHeartbeatPause: 60s

services:
  controller:
    environment:
      <<: *clustered
      CONFIG_akka_remote_artery_canonical_hostname: controller

  second-controller:
    extends: { file: docker-compose.yml, service: controller }
    build: !reset null
    command: [bash, /whiskrank/start-controller.sh, '1']
    environment:
      <<: *clustered
      CONFIG_akka_remote_artery_canonical_hostname: second-controller
    ports: !override ['127.0.0.1::8080']

  invoker:
    environment:
      <<: *features
      CONFIG_whisk_containerFactory_containerArgs_extraEnvVars_0: __OW_ALLOW_CONCURRENT=true
