# A controller speaks one protocol to each backend, so the page and gRPC have an Ingress each.
# They share a host and a certificate.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: page
  labels: {app.kubernetes.io/name: roundtrip}
  annotations:
    nginx.ingress.kubernetes.io/proxy-read-timeout: "86400"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "86400"
spec:
  ingressClassName: INGRESS_CLASS
  tls:
    - {hosts: [HOST], secretName: tls}
  rules:
    - host: HOST
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: gateway, port: {name: web}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: grpc
  labels: {app.kubernetes.io/name: roundtrip}
  annotations:
    nginx.ingress.kubernetes.io/backend-protocol: GRPC
    nginx.ingress.kubernetes.io/proxy-read-timeout: "86400"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "86400"
    # All that a player sends in a game is the body of one request.
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
spec:
  ingressClassName: INGRESS_CLASS
  tls:
    - {hosts: [HOST], secretName: tls}
  rules:
    - host: HOST
      http:
        # The type Prefix matches only whole segments, and some controllers refuse it a dot.
        paths:
          - path: /roundtrip.v1.
            pathType: ImplementationSpecific
            backend:
              service: {name: gateway, port: {name: grpc}}
          - path: /grpc.
            pathType: ImplementationSpecific
            backend:
              service: {name: gateway, port: {name: grpc}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
  labels: {app.kubernetes.io/name: roundtrip}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: gateway}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchExpressions:
              - {key: kubernetes.io/metadata.name, operator: In, values: [INGRESS_NAMESPACE]}
      ports:
        - port: 8080
        - port: 8051
