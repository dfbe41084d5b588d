apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tracing
  labels: {app.kubernetes.io/name: roundtrip}
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [gateway, engine]}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: 4317
