# Accepts an app's own tokens. Put its JWK Set beside this file, and its name below.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  # The admin service needs the name too, to find a player by their `sub`.
  - name: settings
    behavior: merge
    literals: [ROUNDTRIP_ISSUER=https://accounts.example.com]
  - name: issuer-keys
    files: [jwks.json]
    options:
      # Running gateways read the file again when it changes, and need no restart.
      disableNameSuffixHash: true

patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: gateway}
      spec:
        template:
          spec:
            containers:
              - name: roundtrip
                env:
                  - {name: ROUNDTRIP_ISSUER_AUDIENCE, value: roundtrip}
                  - {name: ROUNDTRIP_ISSUER_KEYS_FILE, value: /etc/issuer/jwks.json}
                  - {name: ROUNDTRIP_GUESTS, value: "true"}
                volumeMounts:
                  - {name: issuer-keys, mountPath: /etc/issuer, readOnly: true}
            volumes:
              - name: issuer-keys
                configMap: {name: issuer-keys}
