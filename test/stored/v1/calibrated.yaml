version: 1
name: small
description: ""
invokers:
  - { count: 2, cores: 1, memoryMb: 512, hostMemoryMb: 16384, speed: 1, collector: true, joinsAtMs: 0 }
tenants: 1
functions:
  - { name: f200, memoryMb: 256, runMs: 200, createMs: 288, initMs: 100, threads: 1, variation: 0.15 }
  - { name: f400, memoryMb: 256, runMs: 400, createMs: 288, initMs: 100, threads: 1, variation: 0.15 }
  - { name: f600, memoryMb: 256, runMs: 600, createMs: 288, initMs: 100, threads: 1, variation: 0.15 }
traffic:
  windowMinutes: 30
  msPerMinute: 1000
  calls:
    min: 20
    max: 40
platform:
  dispatchMs: 15
  ackMs: 13
  resumeMs: 48
  initOverheadMs: 3.54
  runOverheadMs: 9.43
  removeMs: 300
  pauseGraceMs: 10000
  idleTimeoutMs: 600000
  parallelRuns: 10
  sampleIntervalMs: 1000
  sampleDelayMs: 50
  timingRecords: true
  maxHoldMs: 5000
  maxHeld: 1000
  startingProfiles: false
