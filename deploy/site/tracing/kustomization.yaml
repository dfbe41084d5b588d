# Sends traces of moves to your collector. Put its address below, and its namespace in network.yaml.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [network.yaml]

patches:
  - target: {kind: Deployment, name: gateway|engine}
    patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: any}
      spec:
        template:
          spec:
            containers:
              - name: roundtrip
                env:
                  - {name: ROUNDTRIP_OTLP_ENDPOINT, value: "http://otel-collector.monitoring:4317"}
