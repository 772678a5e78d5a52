version: 1
name: one-host
description: Eight invokers that each claim four cores of a host that has six, and one slow Docker daemon
invokers:
  - { count: 8, cores: 4, memoryMb: 1024, sharedHostCores: 6 }
tenants: 4
functions:
  - { name: api, memoryMb: 256, runMs: 50, createMs: 700, initMs: 300, threads: 1 }
  - { name: query, memoryMb: 128, runMs: 600, createMs: 700, initMs: 200, threads: 0 }
  - { name: thumbnail, memoryMb: 256, runMs: 500, createMs: 700, initMs: 500, threads: 1 }
  - { name: export, memoryMb: 512, runMs: 1500, createMs: 900, initMs: 600, threads: 1 }
traffic:
  windowMinutes: 60
  msPerMinute: 2000
  calls: { min: 80, max: 140 }
platform: { removeMs: 900, parallelRuns: 2 }
