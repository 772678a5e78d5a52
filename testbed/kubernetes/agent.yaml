# One agent holds the lease and the other stands by. deploy.sh fills in the names and applies it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: whiskrank-agent
spec:
  replicas: 2
  selector:
    matchLabels: { name: whiskrank-agent }
  template:
    metadata:
      labels: { name: whiskrank-agent }
      annotations:
        prometheus.io/scrape: 'true'
        prometheus.io/port: '9464'
    spec:
      automountServiceAccountToken: false
      # Or the Service whiskrank-redis would become WHISKRANK_REDIS_* variables.
      enableServiceLinks: false
      tolerations:
        - { key: openwhisk-role, value: core, effect: NoSchedule }
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  - { key: openwhisk-role, operator: NotIn, values: [invoker] }
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: { name: whiskrank-agent }
      containers:
        - name: agent
          image: __IMAGE__
          command: [whiskrank, agent]
          env:
            - name: WHISKRANK_REDIS_URL
              valueFrom:
                secretKeyRef: { name: whiskrank-redis, key: url }
            - name: WHISKRANK_KAFKA_BROKERS
              value: __RELEASE__-kafka:9092
            - name: WHISKRANK_HTTP_HOST
              value: 0.0.0.0
          ports:
            - { name: http, containerPort: 9464 }
          livenessProbe:
            httpGet: { path: /health, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /ready, port: http }
            timeoutSeconds: 5
            periodSeconds: 5
          # No CPU limit: a throttled agent answers too late.
          resources:
            requests: { cpu: 500m, memory: 500Mi }
            limits: { memory: 1Gi }
          securityContext:
            runAsUser: 1000
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
