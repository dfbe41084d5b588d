# Shows your logo. Put logo.svg beside this file, or logo.png and change its name below.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  # A change restarts the gateways, one at a time.
  - name: logo
    files: [logo=logo.svg]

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
                  - {name: ROUNDTRIP_BRAND_LOGO_FILE, value: /etc/logo/logo}
                volumeMounts:
                  - {name: logo, mountPath: /etc/logo, readOnly: true}
            volumes:
              - name: logo
                configMap: {name: logo}
