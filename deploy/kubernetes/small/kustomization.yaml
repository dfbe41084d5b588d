# One replica of every service until load asks for more. It fits on a single node.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: roundtrip
resources: [../base, ../../secrets]
components:
  - ../gateway-api # Or ../ingress.
  # - ../zones
  # - ../without-admin
  # - ../../site/issuer
  # - ../../site/backend
  # - ../../site/app
  # - ../../site/logo
  # - ../../site/well-known
  # - ../../site/boards
  # - ../../site/words
  # - ../../site/tracing
  - ../../site

configMapGenerator:
  - name: settings
    behavior: merge
    literals: [ROUNDTRIP_STORE_BUDGET_MB=2048]

patches:
  - target: {kind: HorizontalPodAutoscaler}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 1}
      - {op: replace, path: /spec/maxReplicas, value: 2}
  - target: {kind: Deployment|StatefulSet}
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests
        value: {cpu: 100m, memory: 128Mi}
  - target: {kind: StatefulSet}
    patch: |-
      - {op: replace, path: /spec/volumeClaimTemplates/0/spec/resources/requests/storage, value: 5Gi}
  - patch: |-
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: nats}
      spec:
        template:
          spec:
            containers:
              - name: nats
                env: [{name: MAX_FILE_STORE, value: 4Gi}]
