version: 1
name: testbed-storm
description: Functions that only sleep, at about 4 calls a second, on a host with 2 cores
invokers:
  - { count: 4, cores: 0.35, memoryMb: 2048, sharedHostCores: 1.5 }
# The FaaSRank paper's Table II: its memory, and its run times scaled to a mean of 1 s.
functions:
  - { name: sleep-0, memoryMb: 512, runMs: 1330, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-1, memoryMb: 256, runMs: 120, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-2, memoryMb: 256, runMs: 2000, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-3, memoryMb: 512, runMs: 680, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-4, memoryMb: 512, runMs: 50, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-5, memoryMb: 512, runMs: 630, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-6, memoryMb: 512, runMs: 340, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-7, memoryMb: 256, runMs: 1960, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-8, memoryMb: 256, runMs: 1100, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-9, memoryMb: 512, runMs: 1770, createMs: 800, initMs: 1, threads: 0 }
traffic:
  windowMinutes: 30
  msPerMinute: 1000
  calls: { min: 114, max: 126 }
