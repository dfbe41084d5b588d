# What to do about each alert is in docs/operating.md, under the alert's name.
groups:
  - name: roundtrip
    rules:
      # A service with no replica has no series, so each is given a 0 to fall back on.
      - {record: "service:roundtrip_none", expr: vector(0), labels: {service: gateway}}
      - {record: "service:roundtrip_none", expr: vector(0), labels: {service: matchmaking}}
      - {record: "service:roundtrip_none", expr: vector(0), labels: {service: engine}}
      - {record: "service:roundtrip_none", expr: vector(0), labels: {service: clock}}
      - {record: "service:roundtrip_none", expr: vector(0), labels: {service: bots}}
      - record: service:roundtrip_ready:sum
        expr: sum by (service) (roundtrip_ready) or service:roundtrip_none
      - record: service:roundtrip_partitions:unowned
        expr: |
          clamp_min(
            scalar(max(roundtrip_partitions)) - (
              sum by (service) (roundtrip_partitions_owned{service!~"gateway|admin"})
              or service:roundtrip_none{service!="gateway"}
            ),
            0
          )

      - alert: RoundtripServiceDown
        expr: service:roundtrip_ready:sum{service!="admin"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No replica of {{ $labels.service }} is ready."
          runbook: docs/operating.md#roundtripservicedown

      - alert: RoundtripPartitionsUnowned
        expr: service:roundtrip_partitions:unowned > 0 and service:roundtrip_ready:sum > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions of {{ $labels.service }} have no owner."
          runbook: docs/operating.md#roundtrippartitionsunowned

      - alert: RoundtripRoomsStalling
        expr: sum(rate(roundtrip_stalls_total[2m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Players keep being told that their room is unreachable.
          runbook: docs/operating.md#roundtriproomsstalling

      - alert: RoundtripFull
        expr: sum(increase(roundtrip_refusals_total{code="service_full"}[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Players are being turned away because the service is full.
          runbook: docs/operating.md#roundtripfull

      - alert: RoundtripTurnsSlow
        # Among a handful of turns, the 99th percentile is one unlucky turn.
        expr: |
          histogram_quantile(0.99, sum by (le) (rate(roundtrip_turn_latency_seconds_bucket[5m]))) > 0.25
          and sum(rate(roundtrip_turn_latency_seconds_count[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1 move in 100 takes over 250 ms.
          runbook: docs/operating.md#roundtripturnsslow

      - alert: RoundtripStoreSlow
        expr: |
          histogram_quantile(0.99, sum by (le) (rate(roundtrip_record_write_seconds_bucket[5m]))) > 0.1
          and sum(rate(roundtrip_record_write_seconds_count[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1 record in 100 takes over 100 ms to store.
          runbook: docs/operating.md#roundtripstoreslow

      - alert: RoundtripReplicaOverloaded
        expr: histogram_quantile(0.9, rate(roundtrip_loop_lag_seconds_bucket[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} of {{ $labels.service }} often runs over 100 ms behind."
          runbook: docs/operating.md#roundtripreplicaoverloaded

      - alert: RoundtripAlarmsLate
        expr: histogram_quantile(0.9, sum by (le) (rate(roundtrip_alarm_lateness_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1 deadline in 10 is enforced over a second late.
          runbook: docs/operating.md#roundtripalarmslate

      - alert: RoundtripReplicaNotReady
        expr: up{job="roundtrip"} == 0 or roundtrip_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} of {{ $labels.service }} is not ready, or cannot be scraped."
          runbook: docs/operating.md#roundtripreplicanotready

      - alert: RoundtripRoomBroken
        expr: sum(max_over_time(roundtrip_rooms{state="broken"}[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A room has stopped on a damaged record or a fault in the rules.
          runbook: docs/operating.md#roundtriproombroken

      - alert: RoundtripSeatsBeingLost
        # Some players always walk away, so this is measured against the rooms that there were.
        expr: |
          sum(increase(roundtrip_takeovers_total{cause="hold_ended"}[10m]))
          > clamp_min(sum(roundtrip_rooms{state=~"running|paused"} offset 10m), 20)
        labels: {severity: warning}
        annotations:
          summary: In ten minutes, more disconnected players lost their seats than there were rooms.
          runbook: docs/operating.md#roundtripseatsbeinglost

      - alert: RoundtripRoomsNearLimit
        expr: sum without (state) (roundtrip_rooms{state=~"running|paused"}) / roundtrip_max_rooms > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanizePercentage }} of max_rooms."
          runbook: docs/operating.md#roundtriproomsnearlimit

      - alert: RoundtripStoreNearLimit
        expr: max(roundtrip_store_bytes / roundtrip_store_budget_bytes) > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Rooms and replays take {{ $value | humanizePercentage }} of their budget."
          runbook: docs/operating.md#roundtripstorenearlimit

      - alert: RoundtripBotsFailing
        expr: sum(increase(roundtrip_bot_fallbacks_total{cause="error"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A bot has failed, and taken the prompt's default.
          runbook: docs/operating.md#roundtripbotsfailing

      - alert: RoundtripInternalErrors
        expr: sum by (service) (increase(roundtrip_internal_errors_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} has met an error that no code expected."
          runbook: docs/operating.md#roundtripinternalerrors

      - alert: RoundtripSheddingLoad
        expr: sum by (priority) (rate(roundtrip_shed_calls_total[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Gateways keep refusing {{ $labels.priority }} calls because of overload."
          runbook: docs/operating.md#roundtripsheddingload

      - alert: RoundtripGatewaysUnheard
        expr: roundtrip_gateways_unheard > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot hear a gateway that other replicas hear."
          runbook: docs/operating.md#roundtripgatewaysunheard

      - alert: RoundtripNatsUnhealthy
        expr: |
          nats_healthy{job="roundtrip-nats"} == 0
          or up{job="roundtrip-nats"} == 0
          or absent(up{job="roundtrip-nats"})
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ or $labels.instance \"NATS\" }} is unhealthy, or cannot be scraped."
          runbook: docs/operating.md#roundtripnatsunhealthy

      - alert: RoundtripNatsDiskFilling
        expr: nats_disk_free_bytes{job="roundtrip-nats"} / nats_disk_bytes < 0.2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanizePercentage }} of its disk left."
          runbook: docs/operating.md#roundtripnatsdiskfilling

      - alert: RoundtripNatsStoreNearLimit
        expr: nats_store_bytes{job="roundtrip-nats"} / nats_store_limit_bytes > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} stores {{ $value | humanizePercentage }} of max_file_store."
          runbook: docs/operating.md#roundtripnatsstorenearlimit

      - alert: RoundtripAdminDown
        # A deployment may have no admin service, so only one that has been seen is missed.
        expr: |
          count(last_over_time(up{service="admin"}[1d]))
          unless count(roundtrip_ready{service="admin"} == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No replica of admin is ready. Games go on.
          runbook: docs/operating.md#roundtripadmindown

      - alert: RoundtripAdminDatabaseDown
        expr: max(roundtrip_admin_database_up) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The admin service cannot reach its database. Games go on.
          runbook: docs/operating.md#roundtripadmindatabasedown

      - alert: RoundtripAdminBehind
        expr: min(roundtrip_admin_events_behind) > 10000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The admin service is far behind on events.
          runbook: docs/operating.md#roundtripadminbehind

      - alert: RoundtripEventsLost
        expr: |
          sum(increase(roundtrip_events_dropped_total[15m])) > 0
          or sum(increase(roundtrip_admin_event_gaps_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Events were dropped before the admin service indexed them.
          runbook: docs/operating.md#roundtripeventslost

      - alert: RoundtripWebhooksLate
        expr: max(roundtrip_admin_oldest_delivery_seconds) > 900
        labels: {severity: warning}
        annotations:
          summary: A webhook's delivery has waited over 15 minutes. Games go on.
          runbook: docs/operating.md#roundtripwebhookslate

      - alert: RoundtripDeletionOverdue
        expr: max(roundtrip_oldest_deletion_seconds) > 3600
        labels: {severity: warning}
        annotations:
          summary: A player's data has waited over an hour to be deleted.
          runbook: docs/operating.md#roundtripdeletionoverdue
