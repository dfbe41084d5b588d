# The admin service; every-service.yaml has the rest. It has no route, so operators reach it with
# kubectl. site/backend gives it a Service, for an app's backend.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: admin
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: admin}
  template:
    metadata:
      labels: {app.kubernetes.io/component: admin}
    spec:
      containers:
        - name: roundtrip
          args: [serve, admin]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          env:
            - {name: ROUNDTRIP_ADMIN_KEY_FILE, value: /etc/admin/admin.key}
            - name: ROUNDTRIP_ADMIN_DATABASE_PASSWORD
              valueFrom:
                secretKeyRef: {name: postgres, key: ROUNDTRIP_ADMIN_DATABASE_PASSWORD}
            # For `roundtrip backup`, which is run in this pod.
            - {name: ROUNDTRIP_SIGNING_KEY_FILE, value: /etc/roundtrip/signing.key}
          ports:
            - {name: admin, containerPort: 8081}
          volumeMounts:
            - {name: admin-key, mountPath: /etc/admin, readOnly: true}
            - {name: signing-key, mountPath: /etc/roundtrip, readOnly: true}
      volumes:
        - name: admin-key
          secret: {secretName: admin-key}
        - name: signing-key
          secret: {secretName: signing-key}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: admin
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: admin}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchExpressions:
              - {key: kubernetes.io/metadata.name, operator: In, values: [PROMETHEUS_NAMESPACE]}
      ports:
        - port: 9100
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-admin
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [matchmaking, engine, bots]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: admin}
      ports:
        - port: 8051
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: postgres}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [admin, restore]}
      ports:
        - port: 5432
