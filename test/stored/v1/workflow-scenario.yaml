version: 1
name: tiny-workflow
invokers:
  - { count: 2, cores: 2, memoryMb: 1024 }
functions:
  - { name: first, memoryMb: 256, runMs: 100, createMs: 50, initMs: 50, threads: 1 }
  - { name: second, memoryMb: 256, runMs: 300, createMs: 50, initMs: 50, threads: 1 }
workflow:
  stages: [{ name: first }, { name: second, after: [first], maxReplicas: 2 }]
  items: { min: 1, max: 1 }
  periodMs: 1000
  targets: [{ name: only, targetMs: 400, runs: 10 }]
