# The way in: a Gateway that ends TLS, and a route each for the page and for gRPC.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [routes.yaml]
