# A patch: what the Deployments of services.yaml and admin.yaml have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-service
spec:
  strategy:
    # A replica leaves only when there is another to hand its rooms to.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  minReadySeconds: 5
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The handover takes about 3 s, after the gateway's wait of 5 s.
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      # A node that lacks any one of these keys is not scored at all, so zones are in ../zones.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: roundtrip}
          matchLabelKeys: [app.kubernetes.io/component, pod-template-hash]
      containers:
        - name: roundtrip
          image: IMAGE
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: nats-client}
          env:
            # Replicas call each other at the address in their heartbeats, and so need no Service.
            - name: ROUNDTRIP_ADVERTISE_HOST
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          ports:
            - {name: grpc, containerPort: 8051}
            - {name: metrics, containerPort: 9100}
          # A service answers once it has set up its streams, for which it waits up to 90 s.
          startupProbe:
            grpc: {port: 8051, service: live}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            grpc: {port: 8051}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            grpc: {port: 8051, service: live}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
