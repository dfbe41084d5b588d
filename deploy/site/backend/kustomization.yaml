# Lets an app's backend call the admin API, and webhooks reach it. Put its namespace in network.yaml.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [service.yaml, network.yaml]
