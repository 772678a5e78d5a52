# The experiments in chapter 5 of Vasiljevic's MuLambda thesis (TU Wien, 2023).
version: 1
name: mulambda

# Table 5.1. It gives alpha and beta no unit; its author's code takes them as seconds.
# prettier-ignore
models:
  FastBad:  { baseMs: 10,  perUnitMs: 1,  perCallMs: 100, jitterMs: 5,  gamma: 0.1, confidences: [0.5, 0.3, 0.1] }
  FastOK:   { baseMs: 15,  perUnitMs: 2,  perCallMs: 350, jitterMs: 5,  gamma: 0.2, confidences: [0.8, 0.5, 0.3] }
  FastGood: { baseMs: 20,  perUnitMs: 4,  perCallMs: 700, jitterMs: 5,  gamma: 0.3, confidences: [0.9, 0.7, 0.5] }
  MidBad:   { baseMs: 50,  perUnitMs: 10, perCallMs: 100, jitterMs: 30, gamma: 0.4, confidences: [0.55, 0.35, 0.15] }
  MidOK:    { baseMs: 75,  perUnitMs: 20, perCallMs: 350, jitterMs: 30, gamma: 0.5, confidences: [0.85, 0.55, 0.35] }
  MidGood:  { baseMs: 100, perUnitMs: 40, perCallMs: 700, jitterMs: 30, gamma: 0.6, confidences: [0.95, 0.75, 0.55] }
  SlowBad:  { baseMs: 150, perUnitMs: 60, perCallMs: 100, jitterMs: 60, gamma: 0.7, confidences: [0.6, 0.4, 0.2] }
  SlowOK:   { baseMs: 175, perUnitMs: 70, perCallMs: 350, jitterMs: 60, gamma: 0.8, confidences: [0.9, 0.6, 0.4] }
  SlowGood: { baseMs: 200, perUnitMs: 80, perCallMs: 700, jitterMs: 60, gamma: 0.9, confidences: [1, 0.8, 0.6] }

nodeDelaysMs: [10, 30, 100, 300]

schedules:
  logical:
    - [FastBad, FastOK, MidGood, SlowGood]
    - [MidBad, MidOK, MidGood, SlowGood]
    - [MidGood, SlowBad, SlowOK, SlowGood]
    - [FastBad, SlowBad, SlowOK, SlowGood]
  arbitrary:
    - [FastGood, SlowBad, FastOK, SlowGood]
    - [MidOK, FastBad, SlowOK, MidBad]
    - [MidGood, SlowGood, FastOK, FastBad]
    - [MidBad, SlowOK, SlowBad, FastGood]
  parity:
    - [FastBad, MidOK, MidGood, SlowGood]
    - [FastBad, MidOK, MidGood, SlowGood]
    - [FastBad, MidOK, MidGood, SlowGood]
    - [FastBad, MidOK, MidGood, SlowGood]
  hyperlocal:
    - [FastBad, FastOK, FastGood, MidBad, MidOK, MidGood, SlowBad, SlowOK, SlowGood]

# The weight of latency in each of a run's equal phases. Accuracy has the rest.
useCases:
  SCP: [1]
  MDA: [0]
  PSA: [0.5]
  ENV: [0.5, 0.2, 0, 0.8, 1]

experiments:
  - name: use cases
    sizes: [10]
    concurrency: [5]
    requests: 1000
  - name: size
    schedules: [logical]
    useCases: [PSA]
    sizes: [1, 3, 5, 8, 13, 21, 34, 55, 89]
    concurrency: [1]
    requests: 100
  - name: concurrency
    schedules: [logical]
    useCases: [PSA]
    sizes: [10]
    concurrency: [1, 3, 5, 8, 13, 21, 34, 55, 89]
    bursts: 10
  # Not in the thesis, whose models are always warm.
  - name: cold starts
    schedules: [logical]
    sizes: [10]
    concurrency: [5]
    requests: 1000
    coldStartMs: 2000
