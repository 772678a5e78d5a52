version: 1
name: lopsided
description: One large, fast machine with little memory, beside twelve old ones with plenty
invokers:
  - { count: 1, cores: 32, memoryMb: 3072, speed: 3 }
  - { count: 12, cores: 2, memoryMb: 8192, speed: 0.3 }
tenants: 3
functions:
  - { name: lookup, memoryMb: 128, runMs: 40, createMs: 450, initMs: 150, threads: 1 }
  - { name: notify, memoryMb: 256, runMs: 1500, createMs: 450, initMs: 150, threads: 0 }
  - { name: resize, memoryMb: 256, runMs: 700, createMs: 500, initMs: 400, threads: 1 }
  - { name: render, memoryMb: 512, runMs: 2500, createMs: 600, initMs: 800, threads: 4 }
  - { name: report, memoryMb: 512, runMs: 5000, createMs: 600, initMs: 500, threads: 1 }
traffic:
  windowMinutes: 60
  msPerMinute: 1000
  calls: { min: 100, max: 170 }
