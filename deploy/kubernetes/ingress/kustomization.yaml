# The way in for a cluster that has an Ingress controller and no Gateway API.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [ingress.yaml]
