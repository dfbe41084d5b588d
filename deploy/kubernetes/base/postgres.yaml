# The admin service's database. No game depends on it, so it has one pod.
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  selector: {app.kubernetes.io/component: postgres}
  ports:
    - {name: sql, port: 5432, targetPort: sql}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/component: postgres}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        # The image's user `postgres`.
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints: []
      containers:
        - name: postgres
          # The major version of the pg_dump in the Dockerfile.
          image: docker.io/library/postgres:15-bookworm
          command: [sh, /etc/postgres/postgres.sh]
          envFrom:
            - secretRef: {name: postgres}
          env:
            - {name: PGDATA, value: /var/lib/postgresql/data/roundtrip}
          ports:
            - {name: sql, containerPort: 5432}
          # No liveness probe: recovery after a crash can take long, and a restart only repeats it.
          readinessProbe:
            exec:
              command: [pg_isready, --host=/var/run/postgresql, --username=postgres]
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: script, mountPath: /etc/postgres, readOnly: true}
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: shared-memory, mountPath: /dev/shm}
      volumes:
        - name: script
          configMap: {name: postgres}
        - name: socket
          emptyDir: {}
        - name: shared-memory
          emptyDir: {medium: Memory, sizeLimit: 256Mi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
