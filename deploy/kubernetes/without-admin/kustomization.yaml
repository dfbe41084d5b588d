# Leaves out the admin service and its database. Games need neither.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  - name: settings
    behavior: merge
    literals: [ROUNDTRIP_ADMIN_DATABASE=]

patches:
  - target: {name: admin|from-admin|postgres, labelSelector: app.kubernetes.io/name=roundtrip}
    patch: |-
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata: {name: any}
