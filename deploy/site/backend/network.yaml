apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: backend
  labels: {app.kubernetes.io/name: roundtrip}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: admin}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: app}
      ports:
        - port: 8081
        - port: 8051
  egress:
    # Webhooks to that namespace, on any port.
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: app}
    # Webhooks over HTTPS to public addresses.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: {cidr: "2000::/3"}
      ports:
        - port: 443
