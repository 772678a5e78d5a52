version: 1
name: darly
description: Darly's video pipeline on its four unequal workers, under outside load that changes at random
# Fitted to section 3.3 of Giagkos et al. (Information, 2024). docs/workflows.md lists the assumptions.
invokers:
  - count: 1
    cores: 8
    memoryMb: 8192
    loadLevels: &load { shares: [0, 0.25, 0.5, 0.75], meanMs: 1200000 }
  - { count: 1, cores: 8, memoryMb: 8192, speed: 0.95, loadLevels: *load }
  - { count: 1, cores: 16, memoryMb: 16384, speed: 0.87, loadLevels: *load }
  - { count: 1, cores: 4, memoryMb: 8192, speed: 0.83, loadLevels: *load }
functions:
  - &stage {
      name: framer,
      runMs: 18000,
      threads: 3.15,
      memoryMb: 512,
      createMs: 600,
      initMs: 900,
      variation: 0.03,
    }
  - { <<: *stage, name: face-detector, runMs: 9000, threads: 2.94 }
  - { <<: *stage, name: face-analyzer, runMs: 8800, threads: 2.94 }
  - { <<: *stage, name: object-recognition, runMs: 6000, threads: 2.94 }
  - { <<: *stage, name: uploader, runMs: 200, threads: 0 }
workflow:
  stages:
    - { name: framer, fixedShare: 0.655 }
    - { name: face-detector, after: [framer], maxReplicas: 4 }
    - { name: face-analyzer, after: [face-detector], maxReplicas: 4 }
    - { name: object-recognition, after: [face-detector], maxReplicas: 4 }
    - { name: uploader, after: [face-analyzer, object-recognition], fixedShare: 1 }
  items: { min: 48, max: 65 }
  periodMs: 60000
  # The policy `fixed` meets the first in 34 % of runs and the second in none, as in section 5.3.
  targets:
    - { name: loose, targetMs: 36200, runs: 300 }
    - { name: strict, targetMs: 30000, runs: 200 }
evaluation:
  episodes: 5
  policies:
    - fixed
    # The best that `scripts/find-fixed-plan.ts darly 9 2` finds: darly's resources, rounded up.
    - fixed:framer=2:face-detector=0+2+2:face-analyzer=0+2:object-recognition=2+2:uploader=2
    - fixed-all
    - whiskrank
    - darly
    - darly-fullmap
    - darly-custom
    - darly-default
