# `make secrets` writes the files that are named here. Git ignores them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

generatorOptions:
  # The load test is applied on its own, and must find its key by name.
  disableNameSuffixHash: true

secretGenerator:
  - {name: nats-client, envs: [nats-client.env]}
  - {name: nats-routes, envs: [nats-routes.env]}
  - {name: load-key, envs: [load-key.env]}
  - {name: signing-key, files: [signing.key]}
  - {name: postgres, envs: [postgres.env]}
  - {name: admin-key, files: [admin.key]}
  - {name: tls, type: kubernetes.io/tls, files: [tls.crt, tls.key]}
