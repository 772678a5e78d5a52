# Chooses among a tenant's models. deploy.sh fills in the names and applies it.
apiVersion: v1
kind: Service
metadata:
  name: whiskrank-selector
spec:
  selector: { name: whiskrank-selector }
  ports:
    - port: 9465
---
# The chart's policies shut out actions and other namespaces. The selector serves both, and checks
# their OpenWhisk keys, so it is as open as the chart leaves the controller.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: whiskrank-selector
spec:
  podSelector:
    matchLabels: { name: whiskrank-selector }
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: 9465
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: whiskrank-selector
spec:
  # Never two at once, because feedback must reach the process that made the selection.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { name: whiskrank-selector }
  template:
    metadata:
      labels: { name: whiskrank-selector }
    spec:
      automountServiceAccountToken: false
      # Or the Service above would set WHISKRANK_SELECTOR_PORT to a URL, which stops the start.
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
      containers:
        - name: selector
          image: __IMAGE__
          command: [whiskrank, selector]
          env:
            - name: WHISKRANK_REDIS_URL
              valueFrom:
                secretKeyRef: { name: whiskrank-redis, key: url }
            - name: WHISKRANK_OPENWHISK_URL
              value: http://__RELEASE__-controller:8080
            - name: WHISKRANK_SELECTOR_HOST
              value: 0.0.0.0
          ports:
            - { name: http, containerPort: 9465 }
          # /status answers without Redis, which selection can do without too.
          livenessProbe:
            httpGet: { path: /status, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /status, port: http }
            timeoutSeconds: 5
            periodSeconds: 5
          # It is open to tenants' traffic, so its small request yields a busy CPU to the agent.
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            runAsUser: 1000
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
