# The load test, for a cluster on which an overlay is running.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: roundtrip
resources: [job.yaml]
components: [../../site]
