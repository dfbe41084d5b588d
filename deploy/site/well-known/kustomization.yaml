# Serves /.well-known/. Put your files in the folder `files`, and list them below.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  # A change restarts the gateways, one at a time.
  - name: well-known
    files: [files/apple-app-site-association, files/assetlinks.json]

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
                  - {name: ROUNDTRIP_WELL_KNOWN_DIR, value: /etc/well-known}
                volumeMounts:
                  - {name: well-known, mountPath: /etc/well-known, readOnly: true}
            volumes:
              - name: well-known
                configMap: {name: well-known}
