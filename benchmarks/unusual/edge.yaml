version: 1
name: edge
description: Many small devices, far from the controller, each with room for two or three containers
invokers:
  - { count: 30, cores: 1, memoryMb: 512, speed: 0.4 }
tenants: 4
functions:
  - { name: filter, memoryMb: 128, runMs: 60, createMs: 500, initMs: 200, threads: 1 }
  - { name: detect, memoryMb: 384, runMs: 900, createMs: 700, initMs: 1500, threads: 1 }
  - { name: encode, memoryMb: 256, runMs: 1800, createMs: 500, initMs: 300, threads: 1 }
  - { name: upload, memoryMb: 128, runMs: 1200, createMs: 500, initMs: 200, threads: 0 }
  - { name: decide, memoryMb: 256, runMs: 200, createMs: 500, initMs: 600, threads: 1 }
traffic:
  windowMinutes: 60
  msPerMinute: 1000
  calls: { min: 80, max: 140 }
platform: { dispatchMs: 150, ackMs: 150, sampleDelayMs: 500, sampleIntervalMs: 5000 }
