version: 1
name: testbed-storm
description: Functions that only sleep, at about 2.8 calls a second, on a host with 2 cores
invokers:
  - { count: 4, cores: 0.35, memoryMb: 2048, sharedHostCores: 1.5 }
# The FaaSRank paper's Table II: its memory, and its run times scaled to a mean of 4 s.
functions:
  - { name: sleep-0, memoryMb: 512, runMs: 5330, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-1, memoryMb: 256, runMs: 480, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-2, memoryMb: 256, runMs: 8020, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-3, memoryMb: 512, runMs: 2710, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-4, memoryMb: 512, runMs: 210, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-5, memoryMb: 512, runMs: 2530, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-6, memoryMb: 512, runMs: 1370, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-7, memoryMb: 256, runMs: 7860, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-8, memoryMb: 256, runMs: 4420, createMs: 800, initMs: 1, threads: 0 }
  - { name: sleep-9, memoryMb: 512, runMs: 7080, createMs: 800, initMs: 1, threads: 0 }
traffic:
  windowMinutes: 60
  msPerMinute: 1000
  calls: { min: 159, max: 177 }
