# Copies the values of site.env to wherever the manifests write their names in capitals.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  - name: site
    envs: [site.env]
    options:
      annotations: {config.kubernetes.io/local-config: "true"}

replacements:
  - source: {kind: ConfigMap, name: site, fieldPath: data.IMAGE}
    targets:
      - select: {kind: Deployment}
        fieldPaths: ["spec.template.spec.containers.[name=roundtrip].image"]
      - select: {kind: Job}
        fieldPaths: ["spec.template.spec.containers.[name=roundtrip].image"]
      - select: {kind: CronJob}
        fieldPaths: ["spec.jobTemplate.spec.template.spec.containers.[name=roundtrip].image"]
  - source: {kind: ConfigMap, name: site, fieldPath: data.HOST}
    targets:
      - select: {kind: Ingress}
        fieldPaths: [spec.rules.0.host, spec.tls.0.hosts.0]
      - select: {kind: HTTPRoute}
        fieldPaths: [spec.hostnames.0]
      - select: {kind: GRPCRoute}
        fieldPaths: [spec.hostnames.0]
      - select: {kind: Deployment, name: gateway}
        fieldPaths: ["spec.template.spec.containers.0.env.[name=ROUNDTRIP_PUBLIC_URL].value"]
        options: {delimiter: "//", index: 1}
  - source: {kind: ConfigMap, name: site, fieldPath: data.GATEWAY_CLASS}
    targets:
      - select: {kind: Gateway}
        fieldPaths: [spec.gatewayClassName]
  - source: {kind: ConfigMap, name: site, fieldPath: data.GATEWAY_PORT}
    targets:
      - select: {kind: Gateway}
        fieldPaths: [spec.listeners.0.port]
  - source: {kind: ConfigMap, name: site, fieldPath: data.GATEWAY_NAMESPACE}
    targets:
      - select: {kind: NetworkPolicy, name: gateway-api}
        fieldPaths: [spec.ingress.0.from.0.namespaceSelector.matchExpressions.0.values.0]
  - source: {kind: ConfigMap, name: site, fieldPath: data.INGRESS_CLASS}
    targets:
      - select: {kind: Ingress}
        fieldPaths: [spec.ingressClassName]
  - source: {kind: ConfigMap, name: site, fieldPath: data.INGRESS_NAMESPACE}
    targets:
      - select: {kind: NetworkPolicy, name: gateway}
        fieldPaths: [spec.ingress.0.from.0.namespaceSelector.matchExpressions.0.values.0]
  - source: {kind: ConfigMap, name: site, fieldPath: data.INGRESS_NETWORKS}
    targets:
      - select: {kind: Deployment, name: gateway}
        fieldPaths: ["spec.template.spec.containers.0.env.[name=ROUNDTRIP_TRUSTED_PROXIES].value"]
  - source: {kind: ConfigMap, name: site, fieldPath: data.PROMETHEUS_NAMESPACE}
    targets:
      - select: {kind: NetworkPolicy, name: nats}
        fieldPaths: [spec.ingress.0.from.0.namespaceSelector.matchExpressions.0.values.0]
      - select: {kind: NetworkPolicy, name: admin}
        fieldPaths: [spec.ingress.0.from.0.namespaceSelector.matchExpressions.0.values.0]
      - select: {kind: NetworkPolicy, name: services}
        fieldPaths: [spec.ingress.0.from.0.namespaceSelector.matchExpressions.0.values.0]
