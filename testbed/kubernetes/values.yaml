# For the official OpenWhisk chart. docs/installing.md gives the steps.
controller:
  # Built from controller.Dockerfile.
  imageName: whiskrank-controller
  imageTag: ef725a6
  # These end up on the JVM's command line, so the Redis URL comes from controller-patch.yaml.
  options: >-
    -Dwhisk.spi.LoadBalancerProvider=org.apache.openwhisk.core.loadBalancer.WhiskRankBalancer
    -Dwhisk.loadbalancer.managed-fraction=100%

invoker:
  # No options here, since the chart's sample values replace them. See invoker-patch.yaml.
  containerFactory:
    impl: kubernetes
    kubernetes:
      # Its network policies are what keeps actions from the agent's routes and from Redis.
      isolateUserActions: true

# The FPC scheduler chooses no invoker for a call.
scheduler:
  enabled: false

whisk:
  # For each namespace. The chart's 60 calls a minute and 30 at once leave nothing to schedule.
  limits:
    actionsInvokesPerminute: 60000
    actionsInvokesConcurrent: 5000
