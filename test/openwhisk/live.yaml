version: 1
name: live-test
invokers:
  - { count: 4, cores: 0.35, memoryMb: 512, sharedHostCores: 1.5 }
functions:
  - { name: computes, memoryMb: 256, runMs: 200, createMs: 800, initMs: 50, threads: 1 }
  - { name: sleeps, memoryMb: 256, runMs: 500, createMs: 800, initMs: 50, threads: 0 }
traffic:
  windowMinutes: 20
  msPerMinute: 400
  calls: { min: 8, max: 12 }
