version: 1
name: tiny
invokers:
  - { count: 2, cores: 2, memoryMb: 512 }
functions:
  - { name: f, memoryMb: 256, runMs: 500, createMs: 400, initMs: 200, threads: 1 }
traffic: { windowMinutes: 10, msPerMinute: 500, calls: { min: 5, max: 15 } }
