# Replaces or adds boards. Put each GAME.json or GAME-NAME.json beside this file, and list it below.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  # A change restarts the engines, one at a time.
  - name: boards
    files: [travel.json]

patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: engine}
      spec:
        template:
          spec:
            containers:
              - name: roundtrip
                env:
                  - {name: ROUNDTRIP_BOARDS_DIR, value: /etc/boards}
                volumeMounts:
                  - {name: boards, mountPath: /etc/boards, readOnly: true}
            volumes:
              - name: boards
                configMap: {name: boards}
