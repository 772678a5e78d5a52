version: 1
name: testbed-overloaded
description: Functions that compute on one thread, at about 1.2 calls a second, on a host with 2 cores
invokers:
  - { count: 4, cores: 0.35, memoryMb: 2048, sharedHostCores: 1.5 }
# The FaaSRank paper's Table II: its memory, and its run times scaled to a mean of 0.5 s.
functions:
  - { name: compute-0, memoryMb: 512, runMs: 670, createMs: 800, initMs: 100, threads: 1 }
  - { name: compute-1, memoryMb: 256, runMs: 60, createMs: 800, initMs: 100, threads: 1 }
  - { name: compute-2, memoryMb: 256, runMs: 1000, createMs: 800, initMs: 100, threads: 1 }
  - { name: compute-3, memoryMb: 512, runMs: 340, createMs: 800, initMs: 100, threads: 1 }
  - { name: compute-4, memoryMb: 512, runMs: 30, createMs: 800, initMs: 100, threads: 1 }
  - { name: compute-5, memoryMb: 512, runMs: 320, createMs: 800, initMs: 100, threads: 1 }
  - { name: compute-6, memoryMb: 512, runMs: 170, createMs: 800, initMs: 100, threads: 1 }
  - { name: compute-7, memoryMb: 256, runMs: 980, createMs: 800, initMs: 100, threads: 1 }
  - { name: compute-8, memoryMb: 256, runMs: 550, createMs: 800, initMs: 100, threads: 1 }
  - { name: compute-9, memoryMb: 512, runMs: 890, createMs: 800, initMs: 100, threads: 1 }
traffic:
  windowMinutes: 45
  msPerMinute: 1000
  calls: { min: 51, max: 57 }
