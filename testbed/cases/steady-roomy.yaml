version: 1
name: testbed-steady-roomy
description: Short functions on a warm cluster that has room for all of them, on a host with 2 cores
# The testbed needs these variables, and the profile fpc to run FPC:
#   WHISKRANK_INVOKERS=2 WHISKRANK_CPU=cores WHISKRANK_STEM_CELLS=2x256
#   WHISKRANK_INVOKER_MEMORY_MB=5120 WHISKRANK_MAX_ACTION_MB=5120
# Each invoker has a whole core, so a call that computes alone takes its runMs, as it does in the
# simulator. Under a quota a short call would run at full speed, and the simulator would stretch it.
# On a host with only these two cores, the services go first, and slow a call that they meet.
invokers:
  - { count: 2, cores: 1, memoryMb: 5120, sharedHostCores: 1.5 }
# One container of each takes 4,480 MB. Only those of 256 MB can take a stem cell.
functions:
  - { name: compute-0, memoryMb: 256, runMs: 40, createMs: 475, initMs: 20, threads: 1 }
  - { name: wait-1, memoryMb: 128, runMs: 120, createMs: 475, initMs: 20, threads: 0 }
  - { name: wait-2, memoryMb: 256, runMs: 60, createMs: 475, initMs: 20, threads: 0 }
  - { name: compute-3, memoryMb: 256, runMs: 200, createMs: 475, initMs: 20, threads: 1 }
  - { name: wait-4, memoryMb: 256, runMs: 30, createMs: 475, initMs: 20, threads: 0 }
  - { name: wait-5, memoryMb: 128, runMs: 90, createMs: 475, initMs: 20, threads: 0 }
  - { name: compute-6, memoryMb: 256, runMs: 180, createMs: 475, initMs: 20, threads: 1 }
  - { name: wait-7, memoryMb: 256, runMs: 50, createMs: 475, initMs: 20, threads: 0 }
  - { name: wait-8, memoryMb: 256, runMs: 350, createMs: 475, initMs: 20, threads: 0 }
  - { name: compute-9, memoryMb: 128, runMs: 70, createMs: 475, initMs: 20, threads: 1 }
  - { name: wait-10, memoryMb: 256, runMs: 140, createMs: 475, initMs: 20, threads: 0 }
  - { name: wait-11, memoryMb: 256, runMs: 45, createMs: 475, initMs: 20, threads: 0 }
  - { name: compute-12, memoryMb: 256, runMs: 200, createMs: 475, initMs: 20, threads: 1 }
  - { name: wait-13, memoryMb: 128, runMs: 80, createMs: 475, initMs: 20, threads: 0 }
  - { name: wait-14, memoryMb: 256, runMs: 35, createMs: 475, initMs: 20, threads: 0 }
  - { name: compute-15, memoryMb: 256, runMs: 160, createMs: 475, initMs: 20, threads: 1 }
  - { name: wait-16, memoryMb: 256, runMs: 300, createMs: 475, initMs: 20, threads: 0 }
  - { name: wait-17, memoryMb: 128, runMs: 55, createMs: 475, initMs: 20, threads: 0 }
  - { name: compute-18, memoryMb: 256, runMs: 110, createMs: 475, initMs: 20, threads: 1 }
  - { name: wait-19, memoryMb: 256, runMs: 65, createMs: 475, initMs: 20, threads: 0 }
warmUpMs: 60000
traffic:
  windowMinutes: 3
  msPerMinute: 60000
  calls: { min: 360, max: 396 }
platform:
  stemCells: [{ memoryMb: 256, count: 2 }]
  fpc: { release: ef725a6 }
  # These and createMs were fitted to the case medium.
  initOverheadMs: 265
  runOverheadMs: 8
  removeMs: 227
