version: 1
name: forgetful
description: Containers that expire after 15 s or crash, on invokers with no collectors and no timing records
invokers:
  - { count: 8, cores: 2, memoryMb: 4096, collector: false }
tenants: 4
functions:
  - { name: hook, memoryMb: 128, runMs: 100, createMs: 500, initMs: 300, threads: 1 }
  - {
      name: scrape,
      memoryMb: 512,
      runMs: 3000,
      createMs: 900,
      initMs: 1500,
      threads: 0,
      crashShare: 0.3,
    }
  - { name: parse, memoryMb: 256, runMs: 800, createMs: 500, initMs: 600, threads: 1, variation: 2 }
  - {
      name: index,
      memoryMb: 512,
      runMs: 2000,
      createMs: 600,
      initMs: 1000,
      threads: 2,
      crashShare: 0.1,
    }
traffic:
  windowMinutes: 60
  msPerMinute: 2000
  calls: { min: 80, max: 140 }
platform: { idleTimeoutMs: 15000, timingRecords: false, startingProfiles: false }
