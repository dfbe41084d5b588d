# Spreads replicas over zones too. Use it only if every node has a zone label: the scheduler does
# not spread at all onto nodes that lack one.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - target: {kind: Deployment|StatefulSet}
    patch: |-
      - op: add
        path: /spec/template/spec/topologySpreadConstraints/-
        value:
          topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: roundtrip}
          matchLabelKeys: [app.kubernetes.io/component, pod-template-hash]
