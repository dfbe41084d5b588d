# Apply an overlay, which adds the secrets, a way in and the values of site.env to this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - namespace.yaml
  - nats.yaml
  - services.yaml
  - admin.yaml
  - postgres.yaml
  - restore.yaml
  - autoscaling.yaml
  - disruption.yaml
  - network.yaml

patches:
  - path: every-service.yaml
    target: {kind: Deployment}

labels:
  - pairs: {app.kubernetes.io/name: roundtrip}
    includeTemplates: true

configMapGenerator:
  - name: settings
    envs: [settings.env]
  - name: nats
    files: [nats.conf, nats_exporter.py]
  - name: postgres
    files: [postgres.sh]
