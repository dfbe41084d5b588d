apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: issuer
  labels: {app.kubernetes.io/name: roundtrip}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: gateway}
  policyTypes: [Egress]
  egress:
    # A policy cannot name a host. Add `to` if you know the issuer's addresses or its namespace.
    - ports:
        - port: 443
