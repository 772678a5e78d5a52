version: 1
name: mixed-functions
description: The paper's cluster and functions, on anything from no thread to 8
invokers:
  - { count: 10, cores: 8, memoryMb: 2048 }
functions:
  - { name: dynamic-html, memoryMb: 512, runMs: 2340, createMs: 560, initMs: 1550, threads: 1 }
  - { name: email-generation, memoryMb: 256, runMs: 210, createMs: 440, initMs: 1550, threads: 0 }
  - { name: image-processing, memoryMb: 256, runMs: 3520, createMs: 670, initMs: 1690, threads: 8 }
  - { name: video-processing, memoryMb: 512, runMs: 1190, createMs: 900, initMs: 4770, threads: 4 }
  - { name: image-recognition, memoryMb: 512, runMs: 90, createMs: 2860, initMs: 1330, threads: 4 }
  - {
      name: k-nearest-neighbors,
      memoryMb: 512,
      runMs: 1110,
      createMs: 430,
      initMs: 3450,
      threads: 2,
    }
  - { name: gradient-descent, memoryMb: 512, runMs: 600, createMs: 960, initMs: 2590, threads: 8 }
  - { name: arithmetic-logic, memoryMb: 256, runMs: 3450, createMs: 770, initMs: 1500, threads: 8 }
  - { name: merge-sorting, memoryMb: 256, runMs: 1940, createMs: 390, initMs: 1540, threads: 1 }
  - {
      name: dna-visualisation,
      memoryMb: 512,
      runMs: 3110,
      createMs: 1330,
      initMs: 4130,
      threads: 2,
    }
traffic:
  windowMinutes: 60
  msPerMinute: 1000
  calls: { min: 178, max: 318 }
