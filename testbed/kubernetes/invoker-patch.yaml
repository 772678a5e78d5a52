# What the chart's values cannot add to its invokers. deploy.sh fills in the names and applies it.
spec:
  template:
    spec:
      containers:
        - name: invoker
          # These come after invoker.options on the JVM's command line, and so win.
          env:
            # metrics.userMetricsEnabled would do it too, but also installs Prometheus and Grafana.
            - name: CONFIG_whisk_userEvents_enabled
              value: 'true'
            # Only the image of invoker.Dockerfile reads it.
            - name: WHISKRANK_REDIS_URL
              valueFrom:
                secretKeyRef: { name: whiskrank-redis, key: url, optional: true }
            # Keeps an invoker's actions on its node. Otherwise choosing an invoker chooses no CPU,
            # and the collector describes a machine that the actions may not be on.
            - name: CONFIG_whisk_kubernetes_userPodNodeAffinity_enabled
              value: 'true'
            - name: CONFIG_whisk_kubernetes_userPodNodeAffinity_key
              value: kubernetes.io/hostname
            - name: CONFIG_whisk_kubernetes_userPodNodeAffinity_value
              valueFrom:
                fieldRef: { fieldPath: spec.nodeName }
        - name: whiskrank-collector
          image: __IMAGE__
          command: [node, /whiskrank/dist/collector/sidecar/main.js]
          env:
            - name: WHISKRANK_CONTROLLER_URL
              value: http://__RELEASE__-controller:8080
            - name: WHISKRANK_INVOKER_NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - name: WHISKRANK_REDIS_URL
              valueFrom:
                secretKeyRef: { name: whiskrank-redis, key: url }
          resources:
            requests: { cpu: 20m, memory: 128Mi }
            limits: { memory: 256Mi }
          securityContext:
            runAsUser: 1000
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
