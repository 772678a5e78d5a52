version: 1
name: service
description: A warm cluster that serves a trace's own functions in real time
warmUpMs: 3600000
# docs/service.md lists the other fields, and what is assumed.
service:
  minutes: 120
  memory: medium
platform:
  # As in the runtimes manifest of stock OpenWhisk.
  stemCells:
    - { memoryMb: 256, count: 2, reactive: { minCount: 1, maxCount: 4, ttlMs: 120000 } }
evaluation:
  policies:
    [hashing, fpc, fpc-tuned, hiku, hiku-hold, earliest-finish-hold, whiskrank, whiskrank-hold]
  episodes: 3
