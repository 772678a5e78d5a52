version: 1
name: herofake
description: HeROfake's three deepfake detectors on CPUs, GPUs and FPGAs, with a QoS class for each task
# The figures are those of Lannurien et al. (CCGrid 2023) and of their simulator, b-com/HeROsim.
# Each execution platform is an invoker that holds one container. A CPU platform is one of 8 cores.
invokers:
  - count: 4
    cores: 1
    memoryMb: 2048
    machine: { <<: &cpu { hardware: cpu, price: 36.75, idleWatts: 8.375 }, node: n0 }
  - count: 1
    cores: 1
    memoryMb: 2048
    machine: { <<: &gpu { hardware: gpu, price: 499, idleWatts: 10 }, node: n0 }
  - count: 1
    cores: 1
    memoryMb: 2048
    machine: { <<: &fpga { hardware: fpga, price: 7695, idleWatts: 30 }, node: n0 }
  - { count: 4, cores: 1, memoryMb: 2048, machine: { <<: *cpu, node: n1 } }
  - { count: 1, cores: 1, memoryMb: 2048, machine: { <<: *gpu, node: n1 } }
  - { count: 4, cores: 1, memoryMb: 2048, machine: { <<: *cpu, node: n2 } }
  - { count: 1, cores: 1, memoryMb: 2048, machine: { <<: *gpu, node: n2 } }
  - { count: 4, cores: 1, memoryMb: 2048, machine: { <<: *cpu, node: n3 } }
  - { count: 4, cores: 1, memoryMb: 2048, machine: { <<: *cpu, node: n4 } }
  - { count: 1, cores: 1, memoryMb: 2048, machine: { <<: *gpu, node: n4 } }
  - { count: 4, cores: 1, memoryMb: 2048, machine: { <<: *cpu, node: n5 } }
  - { count: 1, cores: 1, memoryMb: 2048, machine: { <<: *gpu, node: n5 } }
  - { count: 4, cores: 1, memoryMb: 2048, machine: { <<: *cpu, node: n6 } }
  - { count: 1, cores: 1, memoryMb: 2048, machine: { <<: *fpga, node: n6 } }
  - { count: 4, cores: 1, memoryMb: 2048, machine: { <<: *cpu, node: n7 } }
  - { count: 4, cores: 1, memoryMb: 2048, machine: { <<: *cpu, node: n8 } }
  - { count: 1, cores: 1, memoryMb: 2048, machine: { <<: *gpu, node: n8 } }
  - { count: 4, cores: 1, memoryMb: 2048, machine: { <<: *cpu, node: n9 } }
functions:
  - name: resnet50
    <<: &task { memoryMb: 2048, createMs: 0, threads: 1, variation: 0, qos: [high, medium, low] }
    runMs: 124.5
    initMs: 1232
    hardware:
      cpu: { runMs: 124.5, startMs: 1232, energyJoules: 11.196 }
      gpu: { runMs: 24.05, startMs: 2340, energyJoules: 6.12 }
      fpga: { runMs: 9.51, startMs: 9952, energyJoules: 1.8 }
  - name: vgg16
    <<: *task
    runMs: 143.5
    initMs: 2515
    hardware:
      cpu: { runMs: 143.5, startMs: 2515, energyJoules: 15.624 }
      gpu: { runMs: 46.6, startMs: 4641, energyJoules: 12.348 }
      fpga: { runMs: 10.4, startMs: 14528, energyJoules: 1.98 }
  - name: vgg19
    <<: *task
    runMs: 167.2
    initMs: 2560
    hardware:
      cpu: { runMs: 167.2, startMs: 2560, energyJoules: 18.576 }
      gpu: { runMs: 48.1, startMs: 4641, energyJoules: 12.888 }
      fpga: { runMs: 12.2, startMs: 14758, energyJoules: 2.34 }
traffic:
  steady: true
  windowMinutes: 60
  msPerMinute: 13500
  calls: { min: 50000, max: 50000 }
# The paper models none of OpenWhisk's own delays.
platform: { dispatchMs: 0, ackMs: 0, resumeMs: 0, removeMs: 0, startingProfiles: false }
evaluation:
  episodes: 1
  policies:
    - knative
    - knative+random
    - bin-packing
    - knative+herofake
    - herofake+knative
    - herofake
    # Equation 7 with other weights: every model on a GPU, and the least energy first.
    - herofake:scale-energy=0.5
    - herofake:scale-time=0:scale-price=0
    - whiskrank-deadline
    # The strongest rivals: herofake with lower thresholds, and the best two that aim at time alone.
    - herofake:concurrency=2
    - herofake:concurrency=0.5
    - earliest-finish
    - whiskrank
  published:
    source: HeROfake (Lannurien et al., 2023)
    policy: herofake
    against: knative
    energyChange: -0.35
    missesChange: -0.6
    nodesUsedShare: 0.4
    differences:
      - >-
        Energy: equation 7 gives only ResNet50 a GPU, since for the VGG models a GPU saves too
        little to outweigh its cold start. The authors' simulator, HeROsim, places them the same
        way, and saves as little. See docs/deadlines.md.
