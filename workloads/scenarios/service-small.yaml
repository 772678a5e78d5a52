version: 1
name: service-small
description: A cluster in service that is small enough to be played in seconds
# Longer than the idle timeout, so that containers have begun to expire.
warmUpMs: 720000
service:
  minutes: 12
  functions: 50
  minInvokers: 4
  memory: medium
platform:
  # As in the runtimes manifest of stock OpenWhisk.
  stemCells:
    - { memoryMb: 256, count: 2, reactive: { minCount: 1, maxCount: 4, ttlMs: 120000 } }
evaluation:
  policies: [hashing, fpc, fpc-tuned, hiku-hold, whiskrank, whiskrank-hold]
  episodes: 10
