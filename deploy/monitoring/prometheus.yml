# Prometheus under Compose. Each service's name resolves to all of its containers.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: roundtrip
    dns_sd_configs:
      - names: [gateway, matchmaking, engine, clock, bots, admin]
        type: A
        port: 9100
        refresh_interval: 15s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service

  - job_name: roundtrip-nats
    dns_sd_configs:
      - names: [nats-exporter]
        type: A
        port: 9100
        refresh_interval: 15s
    relabel_configs:
      - {target_label: instance, replacement: nats}
