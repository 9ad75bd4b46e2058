# Build the image firth with --build-arg EXTRAS='[s3]', and firth-trainer with '[s3,parquet,excel,teacher]'.
# Put the settings, and any HF_TOKEN, in a Secret named "firth":
#   kubectl create secret generic firth --from-literal FIRTH_STORE=s3://bucket/models --from-literal FIRTH_API_KEY=…
apiVersion: apps/v1
kind: Deployment
metadata: { name: firth }
spec:
  replicas: 2
  selector:
    matchLabels: { app: firth }
  template:
    metadata:
      labels: { app: firth }
    spec:
      terminationGracePeriodSeconds: 35
      containers:
        - name: api
          image: firth:0.1.0
          envFrom: [{ secretRef: { name: firth } }]
          env:
            - { name: FIRTH_DRAIN_SECONDS, value: "5" } # while the Service stops sending requests here
            - { name: FIRTH_DOWNLOAD_MB, value: "8000" }
          ports: [{ name: http, containerPort: 8000 }]
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 150 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 3 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 3, periodSeconds: 5 }
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { cpu: "2", memory: 2Gi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: cache, mountPath: /data/cache }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: cache, emptyDir: { sizeLimit: 10Gi } }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: firth }
spec:
  selector: { app: firth }
  ports: [{ port: 80, targetPort: http }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: firth-training } # keeps the teacher and the compiled kernels from run to run
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 10Gi } }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: firth-retrain }
spec:
  schedule: "0 3 * * 1"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0 # a version that was held back needs a look, not another try
      template:
        spec:
          restartPolicy: Never
          securityContext: { fsGroup: 10001 } # or the claim would belong to root
          initContainers:
            - name: train
              image: firth-trainer:0.1.0
              args: [train, word2vec, "s3://bucket/corpus", --name, main, --teacher, Xenova/all-MiniLM-L6-v2]
              envFrom: [{ secretRef: { name: firth } }]
              env: &env [{ name: FIRTH_DOWNLOAD_MB, value: "8000" }]
              resources: &resources
                requests: { cpu: "4", memory: 4Gi, ephemeral-storage: 20Gi }
                limits: { cpu: "4", memory: 4Gi }
              securityContext: &security { runAsNonRoot: true, allowPrivilegeEscalation: false }
              volumeMounts: &mounts [{ name: cache, mountPath: /data/cache }]
          containers:
            - name: index
              image: firth-trainer:0.1.0
              args: [index, "s3://bucket/corpus", --model, main, --name, documents]
              envFrom: [{ secretRef: { name: firth } }]
              env: *env
              resources: *resources
              securityContext: *security
              volumeMounts: *mounts
          volumes: [{ name: cache, persistentVolumeClaim: { claimName: firth-training } }]
