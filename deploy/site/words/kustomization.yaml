# Keeps words out of nicknames and chat. Put your words.txt beside this file.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  # A change restarts the gateways, one at a time.
  - name: words
    files: [words.txt]

patches:
  # The admin service checks the nicknames that an app's backend gives.
  - target: {kind: Deployment, name: gateway|admin}
    patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: any}
      spec:
        template:
          spec:
            containers:
              - name: roundtrip
                env:
                  - {name: ROUNDTRIP_WORD_LIST_FILE, value: /etc/words/words.txt}
                volumeMounts:
                  - {name: words, mountPath: /etc/words, readOnly: true}
            volumes:
              - name: words
                configMap: {name: words}
