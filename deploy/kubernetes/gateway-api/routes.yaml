apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: roundtrip
  labels: {app.kubernetes.io/name: roundtrip}
spec:
  gatewayClassName: GATEWAY_CLASS
  listeners:
    - name: https
      protocol: HTTPS
      port: 443 # Replaced by site.env's.
      tls:
        mode: Terminate
        certificateRefs:
          - {group: "", kind: Secret, name: tls}
      allowedRoutes:
        namespaces: {from: Same}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: page
  labels: {app.kubernetes.io/name: roundtrip}
spec:
  parentRefs:
    - {group: gateway.networking.k8s.io, kind: Gateway, name: roundtrip}
  hostnames: [HOST]
  rules:
    - matches:
        - path: {type: PathPrefix, value: /}
      backendRefs:
        - {group: "", kind: Service, name: gateway, port: 8080, weight: 1}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  name: grpc
  labels: {app.kubernetes.io/name: roundtrip}
spec:
  parentRefs:
    - {group: gateway.networking.k8s.io, kind: Gateway, name: roundtrip}
  hostnames: [HOST]
  rules:
    - matches:
        - method: {type: Exact, service: roundtrip.v1.GatewayService}
        - method: {type: Exact, service: roundtrip.v1.MatchmakingService}
        - method: {type: Exact, service: grpc.health.v1.Health}
        - method: {type: Exact, service: grpc.reflection.v1alpha.ServerReflection}
      backendRefs:
        - {group: "", kind: Service, name: gateway, port: 8051, weight: 1}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway-api
  labels: {app.kubernetes.io/name: roundtrip}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: gateway}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchExpressions:
              - {key: kubernetes.io/metadata.name, operator: In, values: [GATEWAY_NAMESPACE]}
      ports:
        - port: 8080
        - port: 8051
