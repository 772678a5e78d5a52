version: 1
name: many-functions
description: 200 single-threaded functions with Azure's durations and memory
invokers:
  - { count: 16, cores: 8, memoryMb: 2048 }
tenants: 20
# The trace has no start-up times. These are about those of a small Node.js action.
azureFunctions: { count: 10, createMs: 650, initMs: 300, threads: 1 }
traffic:
  windowMinutes: 60
  msPerMinute: 2000
  calls: { min: 178, max: 318 }
