version: 1
name: large
description: Ten times the paper's invokers, functions and traffic
invokers:
  - { count: 100, cores: 8, memoryMb: 2048 }
tenants: 10
functions:
  - { name: dynamic-html, memoryMb: 512, runMs: 2340, createMs: 560, initMs: 1550, threads: 8 }
  - { name: email-generation, memoryMb: 256, runMs: 210, createMs: 440, initMs: 1550, threads: 8 }
  - { name: image-processing, memoryMb: 256, runMs: 3520, createMs: 670, initMs: 1690, threads: 8 }
  - { name: video-processing, memoryMb: 512, runMs: 1190, createMs: 900, initMs: 4770, threads: 8 }
  - { name: image-recognition, memoryMb: 512, runMs: 90, createMs: 2860, initMs: 1330, threads: 8 }
  - {
      name: k-nearest-neighbors,
      memoryMb: 512,
      runMs: 1110,
      createMs: 430,
      initMs: 3450,
      threads: 8,
    }
  - { name: gradient-descent, memoryMb: 512, runMs: 600, createMs: 960, initMs: 2590, threads: 8 }
  - { name: arithmetic-logic, memoryMb: 256, runMs: 3450, createMs: 770, initMs: 1500, threads: 8 }
  - { name: merge-sorting, memoryMb: 256, runMs: 1940, createMs: 390, initMs: 1540, threads: 8 }
  - {
      name: dna-visualisation,
      memoryMb: 512,
      runMs: 3110,
      createMs: 1330,
      initMs: 4130,
      threads: 8,
    }
traffic:
  windowMinutes: 60
  msPerMinute: 1000
  calls: { min: 178, max: 318 }
  cpuSeconds: { min: 2640, max: 4660 }
