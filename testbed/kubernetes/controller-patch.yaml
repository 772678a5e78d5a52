# What the chart's values cannot add to its controllers. deploy.sh applies it.
spec:
  template:
    spec:
      containers:
        - name: controller
          env:
            - name: WHISKRANK_REDIS_URL
              valueFrom:
                # Optional, so that without the Secret a controller still starts and places calls.
                secretKeyRef: { name: whiskrank-redis, key: url, optional: true }
