version: 1
name: imported
description: A cluster's own functions and traffic, from its activation records
invokers:
  - { count: 2, cores: 4, memoryMb: 2048 }
traffic:
  trace: trace.csv
  windowMinutes: 1
  msPerMinute: 60000
  calls:
    min: 1
    max: 20000
platform:
  dispatchMs: 20
functions:
  - { name: guest.shop.pay, memoryMb: 256, runMs: 300, createMs: 800, initMs: 200, threads: 1, variation: 0 }
  - { name: guest.resize, memoryMb: 512, runMs: 1500, createMs: 800, initMs: 200, threads: 1, variation: 0 }
