# Laid over docker-compose.yml for containers.openwhisk.test.ts.
services:
  invoker:
    environment:
      CONFIG_whisk_containerProxy_timeouts_idleContainer: 10s
