apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  clusterIP: None
  # No node is ready until it has found the others.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: nats}
  ports:
    - {name: client, port: 4222, targetPort: client}
    - {name: routes, port: 6222, targetPort: routes}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/component: nats}
  template:
    metadata:
      labels: {app.kubernetes.io/component: nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: nats}
      containers:
        - name: nats
          image: docker.io/library/nats:2.15.1-alpine
          args: [--config, /etc/nats/nats.conf]
          envFrom:
            - secretRef: {name: nats-client}
            - secretRef: {name: nats-routes}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: ROUTES
              value: >-
                ["nats://route:$(ROUTE_PASSWORD)@nats-0.nats:6222",
                "nats://route:$(ROUTE_PASSWORD)@nats-1.nats:6222",
                "nats://route:$(ROUTE_PASSWORD)@nats-2.nats:6222"]
            # Four fifths of the volume. The rest is for the cluster's logs, and for compaction.
            - {name: MAX_FILE_STORE, value: 16Gi}
            # Go's collector does not know of the container's limit.
            - {name: GOMEMLIMIT, value: 3200MiB}
            - {name: GOGC, value: "50"}
          ports:
            - {name: client, containerPort: 4222}
            - {name: routes, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          # A rolling update moves on only when this node has caught up on every stream.
          startupProbe:
            httpGet: {port: monitor, path: /healthz}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet: {port: monitor, path: "/healthz?js-server-only=true"}
            periodSeconds: 5
            timeoutSeconds: 5
          # After a failed write, as on a full disk, a stream takes no more until NATS restarts.
          livenessProbe:
            httpGet: {port: monitor, path: /healthz}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 18
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/nats, readOnly: true}
            - {name: data, mountPath: /data}
        - name: exporter
          image: docker.io/library/python:3.11-slim-bookworm
          command: [python3, /etc/nats/nats_exporter.py]
          args: ["--monitor=127.0.0.1:8222", --store=/data, --host=0.0.0.0]
          ports:
            - {name: metrics, containerPort: 9100}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/nats, readOnly: true}
            - {name: data, mountPath: /data, readOnly: true}
      volumes:
        - name: config
          configMap: {name: nats}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
