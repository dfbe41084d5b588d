# At least two replicas of every service, on a cluster of three nodes or more.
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

patches:
  # A machine that held two NATS nodes would take the quorum with it.
  - target: {kind: StatefulSet, name: nats}
    patch: |-
      - op: add
        path: /spec/template/spec/affinity
        value:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app.kubernetes.io/component: nats}
