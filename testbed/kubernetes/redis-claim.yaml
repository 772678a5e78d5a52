# Where Redis keeps its append-only file. deploy.sh applies it unless a claim of this name exists.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: whiskrank-redis
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 1Gi }
