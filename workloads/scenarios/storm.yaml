version: 1
name: storm
description: Functions that only sleep, on so little CPU that their cold starts saturate it
invokers:
  - { count: 4, cores: 0.4, memoryMb: 2048 }
# Table II's memory, and its run times scaled to a mean of 4 s.
functions:
  - { name: sleep-0, memoryMb: 512, runMs: 5300, createMs: 650, initMs: 300, threads: 0 }
  - { name: sleep-1, memoryMb: 256, runMs: 500, createMs: 650, initMs: 300, threads: 0 }
  - { name: sleep-2, memoryMb: 256, runMs: 8000, createMs: 650, initMs: 300, threads: 0 }
  - { name: sleep-3, memoryMb: 512, runMs: 2700, createMs: 650, initMs: 300, threads: 0 }
  - { name: sleep-4, memoryMb: 512, runMs: 200, createMs: 650, initMs: 300, threads: 0 }
  - { name: sleep-5, memoryMb: 512, runMs: 2500, createMs: 650, initMs: 300, threads: 0 }
  - { name: sleep-6, memoryMb: 512, runMs: 1400, createMs: 650, initMs: 300, threads: 0 }
  - { name: sleep-7, memoryMb: 256, runMs: 7900, createMs: 650, initMs: 300, threads: 0 }
  - { name: sleep-8, memoryMb: 256, runMs: 4400, createMs: 650, initMs: 300, threads: 0 }
  - { name: sleep-9, memoryMb: 512, runMs: 7100, createMs: 650, initMs: 300, threads: 0 }
# About 2.8 calls a second.
traffic:
  windowMinutes: 60
  msPerMinute: 2000
  calls: { min: 318, max: 354 }
