# What sets each service apart; every-service.yaml has the rest, and autoscaling.yaml the replicas.
# docs/deploying.md derives the resources. There is no CPU limit: throttling would delay moves.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/component: gateway}
    spec:
      containers:
        - name: roundtrip
          args: [serve, gateway]
          resources:
            requests: {cpu: 300m, memory: 512Mi}
            limits: {memory: 2Gi}
          env:
            - {name: ROUNDTRIP_PUBLIC_URL, value: "https://HOST"}
            - {name: ROUNDTRIP_TRUSTED_PROXIES, value: INGRESS_NETWORKS}
            - {name: ROUNDTRIP_SIGNING_KEY_FILE, value: /etc/roundtrip/signing.key}
            - name: ROUNDTRIP_LOAD_KEY
              valueFrom:
                secretKeyRef: {name: load-key, key: ROUNDTRIP_LOAD_KEY}
          ports:
            - {name: web, containerPort: 8080}
          lifecycle:
            # Until the proxy has heard that this pod is going, it still sends players here.
            preStop:
              sleep: {seconds: 5}
          volumeMounts:
            - {name: signing-key, mountPath: /etc/roundtrip, readOnly: true}
      volumes:
        - name: signing-key
          secret: {secretName: signing-key}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app.kubernetes.io/component: gateway}
  ports:
    - {name: web, port: 8080, targetPort: web}
    - {name: grpc, port: 8051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: matchmaking
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: matchmaking}
  template:
    metadata:
      labels: {app.kubernetes.io/component: matchmaking}
    spec:
      containers:
        - name: roundtrip
          args: [serve, matchmaking]
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: engine
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: engine}
  template:
    metadata:
      labels: {app.kubernetes.io/component: engine}
    spec:
      containers:
        - name: roundtrip
          args: [serve, engine]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: clock
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: clock}
  template:
    metadata:
      labels: {app.kubernetes.io/component: clock}
    spec:
      containers:
        - name: roundtrip
          args: [serve, clock]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bots
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: bots}
  template:
    metadata:
      labels: {app.kubernetes.io/component: bots}
    spec:
      containers:
        - name: roundtrip
          args: [serve, bots]
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 1Gi}
