# For a Prometheus in the cluster, which must be allowed to get, list and watch the namespace's
# pods. Use it as it is, or add its rule file and its jobs to your own configuration.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: roundtrip
    kubernetes_sd_configs:
      - role: pod
        namespaces:
          names: [roundtrip]
    relabel_configs:
      - action: keep
        source_labels:
          - __meta_kubernetes_pod_label_app_kubernetes_io_name
          - __meta_kubernetes_pod_label_app_kubernetes_io_component
          - __meta_kubernetes_pod_container_port_name
          - __meta_kubernetes_pod_phase
        regex: roundtrip;(gateway|matchmaking|engine|clock|bots|admin);metrics;Running
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
        target_label: service
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance

  - job_name: roundtrip-nats
    kubernetes_sd_configs:
      - role: pod
        namespaces:
          names: [roundtrip]
    relabel_configs:
      - action: keep
        source_labels:
          - __meta_kubernetes_pod_label_app_kubernetes_io_name
          - __meta_kubernetes_pod_label_app_kubernetes_io_component
          - __meta_kubernetes_pod_container_port_name
          - __meta_kubernetes_pod_phase
        regex: roundtrip;nats;metrics;Running
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance
