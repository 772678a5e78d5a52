version: 1
name: waiting-and-computing
description: 2.5 calls a second, of more functions than some invokers have room for
# Only the functions and the traffic are used.
invokers:
  - { count: 4, cores: 1, memoryMb: 1024 }
functions:
  - { name: waits-0, memoryMb: 256, runMs: 100, createMs: 800, initMs: 10, threads: 0 }
  - { name: waits-1, memoryMb: 256, runMs: 250, createMs: 800, initMs: 10, threads: 0 }
  - { name: waits-2, memoryMb: 128, runMs: 500, createMs: 800, initMs: 10, threads: 0 }
  - { name: waits-3, memoryMb: 256, runMs: 900, createMs: 800, initMs: 10, threads: 0 }
  - { name: computes-0, memoryMb: 256, runMs: 30, createMs: 800, initMs: 10, threads: 1 }
  - { name: computes-1, memoryMb: 128, runMs: 60, createMs: 800, initMs: 10, threads: 1 }
  - { name: computes-2, memoryMb: 256, runMs: 120, createMs: 800, initMs: 10, threads: 1 }
  - { name: computes-3, memoryMb: 256, runMs: 200, createMs: 800, initMs: 10, threads: 1 }
traffic:
  steady: true
  windowMinutes: 4
  msPerMinute: 60000
  calls: { min: 600, max: 600 }
