version: 1
name: testbed-deadlines
description: Functions that sleep, one of them urgent, at more than the invokers' eight slots can serve
# The testbed's default memory, with WHISKRANK_INVOKER_TAGS='gpu;gpu;;'.
invokers:
  - { count: 2, cores: 0.35, memoryMb: 1024, tags: [gpu] }
  - { count: 2, cores: 0.35, memoryMb: 1024 }
functions:
  - &sleeper {
      name: urgent,
      deadlineMs: 2500,
      memoryMb: 512,
      runMs: 300,
      createMs: 250,
      initMs: 1,
      threads: 0,
    }
  - { <<: *sleeper, name: batch, deadlineMs: 30000, runMs: 4000 }
  - { <<: *sleeper, name: batch-gpu, deadlineMs: 30000, runMs: 4000, requires: [gpu] }
traffic:
  steady: true
  windowMinutes: 30
  msPerMinute: 1000
  calls: { min: 100, max: 100 }
