apiVersion: batch/v1
kind: Job
metadata:
  name: load
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 900
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      labels: {app.kubernetes.io/name: roundtrip, app.kubernetes.io/component: load}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: roundtrip
          image: IMAGE
          args: [load, "--target=gateway:8080", --rooms=500, --rate=1, --ramp=10, --warmup=20, --seconds=120]
          envFrom:
            - secretRef: {name: load-key}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
