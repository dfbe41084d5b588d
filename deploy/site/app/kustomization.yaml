# Applies the settings in app.env, and lets the gateway reach the issuer's JWKS URL.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [network.yaml]

configMapGenerator:
  # The admin service needs the issuer's name too, to find a player by their `sub`.
  - name: settings
    behavior: merge
    envs: [app.env]
