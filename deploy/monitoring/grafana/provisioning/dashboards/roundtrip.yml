apiVersion: 1
providers:
  - name: Roundtrip
    type: file
    options:
      path: /etc/grafana/dashboards
