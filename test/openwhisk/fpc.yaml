version: 1
name: fpc-test
invokers:
  - { count: 2, cores: 0.7, memoryMb: 1024, sharedHostCores: 1.5 }
functions:
  - { name: computes, memoryMb: 256, runMs: 50, createMs: 800, initMs: 20, threads: 1 }
  - { name: waits, memoryMb: 128, runMs: 100, createMs: 800, initMs: 20, threads: 0 }
  - {
      name: overruns,
      memoryMb: 128,
      runMs: 3000,
      createMs: 800,
      initMs: 20,
      threads: 0,
      timeoutMs: 1500,
    }
warmUpMs: 10000
traffic:
  steady: true
  windowMinutes: 1
  msPerMinute: 15000
  calls: { min: 15, max: 15 }
platform:
  stemCells: [{ memoryMb: 256, count: 1 }]
  fpc: { release: ef725a6 }
