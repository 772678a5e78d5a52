# The chart's own Redis is version 4, which has no streams.
apiVersion: v1
kind: Service
metadata:
  name: whiskrank-redis
spec:
  selector: { name: whiskrank-redis }
  ports:
    - port: 6379
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: whiskrank-redis
spec:
  replicas: 1
  # Two at once would each grant the lease.
  strategy: { type: Recreate }
  selector:
    matchLabels: { name: whiskrank-redis }
  template:
    metadata:
      labels: { name: whiskrank-redis }
    spec:
      automountServiceAccountToken: false
      securityContext: { fsGroup: 999 }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: whiskrank-redis }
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
        - name: redis
          image: redis:7.4
          # The password goes in by standard input, to stay out of the process list.
          command:
            - sh
            - -ec
            - |
              exec redis-server - "$@" <<END
              requirepass "${REDIS_PASSWORD:?}"
              END
            - sh
          # The append-only file keeps what the operator chose, even if Redis is killed.
          args:
            [--save, '', --appendonly, 'yes', --maxmemory, 256mb, --maxmemory-policy, noeviction]
          workingDir: /data
          volumeMounts:
            - { name: data, mountPath: /data }
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: { name: whiskrank-redis, key: password }
          readinessProbe:
            tcpSocket: { port: 6379 }
            periodSeconds: 2
          resources:
            requests: { cpu: 250m, memory: 320Mi }
            # While the file is rewritten, a second process can hold a copy of the data.
            limits: { memory: 768Mi }
          securityContext:
            runAsUser: 999
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
