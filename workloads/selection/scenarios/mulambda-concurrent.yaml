# The top of the thesis's concurrency sweep, where its selector loses to round-robin.
version: 1
name: mulambda-concurrent
base: mulambda

experiments:
  - name: 89 at once
    schedules: [logical]
    useCases: [PSA]
    sizes: [10]
    concurrency: [89]
    bursts: 10
