version: 1
name: slow-starts
description: Large models that take up to half a minute to load, and a moment to answer
invokers:
  - { count: 6, cores: 8, memoryMb: 16384, hostMemoryMb: 32768 }
tenants: 3
functions:
  - { name: embed, memoryMb: 2048, runMs: 80, createMs: 1500, initMs: 9000, threads: 2 }
  - { name: classify, memoryMb: 2048, runMs: 250, createMs: 1500, initMs: 12000, threads: 4 }
  - { name: translate, memoryMb: 4096, runMs: 1500, createMs: 2500, initMs: 20000, threads: 4 }
  - { name: transcribe, memoryMb: 4096, runMs: 4000, createMs: 2500, initMs: 16000, threads: 8 }
  - { name: summarise, memoryMb: 8192, runMs: 3000, createMs: 4000, initMs: 30000, threads: 8 }
traffic:
  windowMinutes: 60
  msPerMinute: 6000
  calls: { min: 100, max: 170 }
platform: { maxHoldMs: 30000, sampleIntervalMs: 5000 }
