# promtool test rules alerts.test.yml. Each alert is seen silent, and then firing.
rule_files:
  - alerts.yml
evaluation_interval: 1m
tests:
  - name: a service whose last replica vanishes is down, and one that has another is not
    interval: 1m
    input_series:
      - series: 'roundtrip_ready{service="gateway", instance="gateway-1"}'
        values: 1x10
      - series: 'roundtrip_ready{service="gateway", instance="gateway-2"}'
        values: 0x10
      - series: 'roundtrip_ready{service="matchmaking", instance="matchmaking-1"}'
        values: 1x10
      - series: 'roundtrip_ready{service="engine", instance="engine-1"}'
        values: 1x10
      - series: 'roundtrip_ready{service="bots", instance="bots-1"}'
        values: 1 0 1x8
      - series: 'roundtrip_ready{service="clock", instance="clock-1"}'
        values: 1x4 stale
    alert_rule_test:
      - {eval_time: 1m, alertname: RoundtripServiceDown, exp_alerts: []}
      - {eval_time: 5m, alertname: RoundtripServiceDown, exp_alerts: []}
      - eval_time: 7m
        alertname: RoundtripServiceDown
        exp_alerts:
          - exp_labels: {severity: critical, service: clock}
            exp_annotations:
              summary: No replica of clock is ready.
              runbook: docs/operating.md#roundtripservicedown

  - name: a handover leaves partitions unowned for a moment, and a fault for longer
    interval: 1m
    input_series:
      - series: 'roundtrip_ready{service="engine", instance="engine-1"}'
        values: 1x10
      - series: 'roundtrip_partitions{service="engine", instance="engine-1"}'
        values: 256x10
      - series: 'roundtrip_partitions_owned{service="engine", instance="engine-1"}'
        values: 130 130 130 256 256 130x5
      - series: 'roundtrip_partitions_owned{service="engine", instance="engine-2"}'
        values: 126 126 0x8
    alert_rule_test:
      - {eval_time: 2m, alertname: RoundtripPartitionsUnowned, exp_alerts: []}
      - {eval_time: 4m, alertname: RoundtripPartitionsUnowned, exp_alerts: []}
      - eval_time: 7m
        alertname: RoundtripPartitionsUnowned
        exp_alerts:
          - exp_labels: {severity: critical, service: engine}
            exp_annotations:
              summary: 126 partitions of engine have no owner.
              runbook: docs/operating.md#roundtrippartitionsunowned

  - name: one outage's stalls are not an alert, and endless ones are
    interval: 1m
    input_series:
      - series: 'roundtrip_stalls_total'
        values: 0 500x19 501+5x20
    alert_rule_test:
      - {eval_time: 12m, alertname: RoundtripRoomsStalling, exp_alerts: []}
      - {eval_time: 25m, alertname: RoundtripRoomsStalling, exp_alerts: []}
      - eval_time: 35m
        alertname: RoundtripRoomsStalling
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Players keep being told that their room is unreachable.
              runbook: docs/operating.md#roundtriproomsstalling

  - name: only a refusal for being full counts
    interval: 1m
    input_series:
      - series: 'roundtrip_refusals_total{code="not_your_turn"}'
        values: 0+100x20
      - series: 'roundtrip_refusals_total{code="service_full"}'
        values: 0x10 1x10
    alert_rule_test:
      - {eval_time: 9m, alertname: RoundtripFull, exp_alerts: []}
      - eval_time: 12m
        alertname: RoundtripFull
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Players are being turned away because the service is full.
              runbook: docs/operating.md#roundtripfull
      - {eval_time: 19m, alertname: RoundtripFull, exp_alerts: []}

  - name: 1 slow move in 200 is allowed, and 1 in 20 is not
    interval: 1m
    input_series:
      - series: 'roundtrip_turn_latency_seconds_bucket{le="0.25"}'
        values: 0+995x20 20850+950x20
      - series: 'roundtrip_turn_latency_seconds_bucket{le="0.5"}'
        values: 0+1000x41
      - series: 'roundtrip_turn_latency_seconds_bucket{le="+Inf"}'
        values: 0+1000x41
      - series: 'roundtrip_turn_latency_seconds_count'
        values: 0+1000x41
    alert_rule_test:
      - {eval_time: 20m, alertname: RoundtripTurnsSlow, exp_alerts: []}
      - {eval_time: 28m, alertname: RoundtripTurnsSlow, exp_alerts: []}
      - eval_time: 40m
        alertname: RoundtripTurnsSlow
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: More than 1 move in 100 takes over 250 ms.
              runbook: docs/operating.md#roundtripturnsslow

  - name: slow moves among very few say nothing
    interval: 1m
    input_series:
      - series: 'roundtrip_turn_latency_seconds_bucket{le="0.25"}'
        values: 0+5x20
      - series: 'roundtrip_turn_latency_seconds_bucket{le="0.5"}'
        values: 0+10x20
      - series: 'roundtrip_turn_latency_seconds_bucket{le="+Inf"}'
        values: 0+10x20
      - series: 'roundtrip_turn_latency_seconds_count'
        values: 0+10x20
    alert_rule_test:
      - {eval_time: 20m, alertname: RoundtripTurnsSlow, exp_alerts: []}

  - name: writes grow slow
    interval: 1m
    input_series:
      - series: 'roundtrip_record_write_seconds_bucket{le="0.1"}'
        values: 0+995x20 20850+950x20
      - series: 'roundtrip_record_write_seconds_bucket{le="0.25"}'
        values: 0+1000x41
      - series: 'roundtrip_record_write_seconds_bucket{le="+Inf"}'
        values: 0+1000x41
      - series: 'roundtrip_record_write_seconds_count'
        values: 0+1000x41
    alert_rule_test:
      - {eval_time: 20m, alertname: RoundtripStoreSlow, exp_alerts: []}
      - eval_time: 40m
        alertname: RoundtripStoreSlow
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: More than 1 record in 100 takes over 100 ms to store.
              runbook: docs/operating.md#roundtripstoreslow

  - name: the replica that lags is named
    interval: 1m
    input_series:
      - series: 'roundtrip_loop_lag_seconds_bucket{service="engine", instance="engine-1", le="0.1"}'
        values: 0+118x20
      - series: 'roundtrip_loop_lag_seconds_bucket{service="engine", instance="engine-1", le="0.25"}'
        values: 0+120x20
      - series: 'roundtrip_loop_lag_seconds_bucket{service="engine", instance="engine-1", le="+Inf"}'
        values: 0+120x20
      - series: 'roundtrip_loop_lag_seconds_bucket{service="engine", instance="engine-2", le="0.1"}'
        values: 0+60x20
      - series: 'roundtrip_loop_lag_seconds_bucket{service="engine", instance="engine-2", le="0.25"}'
        values: 0+120x20
      - series: 'roundtrip_loop_lag_seconds_bucket{service="engine", instance="engine-2", le="+Inf"}'
        values: 0+120x20
    alert_rule_test:
      - {eval_time: 9m, alertname: RoundtripReplicaOverloaded, exp_alerts: []}
      - eval_time: 15m
        alertname: RoundtripReplicaOverloaded
        exp_alerts:
          - exp_labels: {severity: warning, service: engine, instance: engine-2}
            exp_annotations:
              summary: engine-2 of engine often runs over 100 ms behind.
              runbook: docs/operating.md#roundtripreplicaoverloaded

  - name: alarms grow late
    interval: 1m
    input_series:
      - series: 'roundtrip_alarm_lateness_seconds_bucket{le="1.0"}'
        values: 0+19x20 390+10x20
      - series: 'roundtrip_alarm_lateness_seconds_bucket{le="2.5"}'
        values: 0+20x41
      - series: 'roundtrip_alarm_lateness_seconds_bucket{le="+Inf"}'
        values: 0+20x41
    alert_rule_test:
      - {eval_time: 20m, alertname: RoundtripAlarmsLate, exp_alerts: []}
      - eval_time: 40m
        alertname: RoundtripAlarmsLate
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: More than 1 deadline in 10 is enforced over a second late.
              runbook: docs/operating.md#roundtripalarmslate

  - name: a replica is slow to be ready, and later cannot be scraped
    interval: 1m
    input_series:
      - series: 'up{job="roundtrip", service="bots", instance="bots-1"}'
        values: 1x20 0x10
      - series: 'roundtrip_ready{job="roundtrip", service="bots", instance="bots-1"}'
        values: 0x9 1x10 stale
      - series: 'up{job="other"}'
        values: 0x31
    alert_rule_test:
      - {eval_time: 3m, alertname: RoundtripReplicaNotReady, exp_alerts: []}
      - eval_time: 8m
        alertname: RoundtripReplicaNotReady
        exp_alerts:
          - exp_labels: {severity: warning, job: roundtrip, service: bots, instance: bots-1}
            exp_annotations:
              summary: bots-1 of bots is not ready, or cannot be scraped.
              runbook: docs/operating.md#roundtripreplicanotready
      - {eval_time: 15m, alertname: RoundtripReplicaNotReady, exp_alerts: []}
      - eval_time: 30m
        alertname: RoundtripReplicaNotReady
        exp_alerts:
          - exp_labels: {severity: warning, job: roundtrip, service: bots, instance: bots-1}
            exp_annotations:
              summary: bots-1 of bots is not ready, or cannot be scraped.
              runbook: docs/operating.md#roundtripreplicanotready

  - name: a broken room is reported at once
    interval: 1m
    input_series:
      - series: 'roundtrip_rooms{state="running"}'
        values: 9x20
      - series: 'roundtrip_rooms{state="broken"}'
        values: 0x4 1 0x14
    alert_rule_test:
      - {eval_time: 4m, alertname: RoundtripRoomBroken, exp_alerts: []}
      - eval_time: 6m
        alertname: RoundtripRoomBroken
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A room has stopped on a damaged record or a fault in the rules.
              runbook: docs/operating.md#roundtriproombroken
      - {eval_time: 15m, alertname: RoundtripRoomBroken, exp_alerts: []}

  - name: players walk away all day, and then all lose their seats together
    interval: 1m
    input_series:
      - series: 'roundtrip_rooms{state="running"}'
        values: 100x30
      - series: 'roundtrip_takeovers_total{cause="left"}'
        values: 0+50x30
      - series: 'roundtrip_takeovers_total{cause="hold_ended"}'
        values: 0+3x20 300x9
    alert_rule_test:
      - {eval_time: 20m, alertname: RoundtripSeatsBeingLost, exp_alerts: []}
      - eval_time: 23m
        alertname: RoundtripSeatsBeingLost
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: In ten minutes, more disconnected players lost their seats than there were rooms.
              runbook: docs/operating.md#roundtripseatsbeinglost

  - name: finished rooms do not count towards the limit, and paused ones do
    interval: 1m
    input_series:
      - series: 'roundtrip_max_rooms{instance="engine-1"}'
        values: 100x30
      - series: 'roundtrip_rooms{instance="engine-1", state="running"}'
        values: 70x30
      - series: 'roundtrip_rooms{instance="engine-1", state="over"}'
        values: 50x30
      - series: 'roundtrip_rooms{instance="engine-1", state="paused"}'
        values: 0x14 20x15
    alert_rule_test:
      - {eval_time: 14m, alertname: RoundtripRoomsNearLimit, exp_alerts: []}
      - eval_time: 30m
        alertname: RoundtripRoomsNearLimit
        exp_alerts:
          - exp_labels: {severity: warning, instance: engine-1}
            exp_annotations:
              summary: engine-1 has 90% of max_rooms.
              runbook: docs/operating.md#roundtriproomsnearlimit

  - name: the store fills
    interval: 1m
    input_series:
      - series: 'roundtrip_store_budget_bytes'
        values: 1000x30
      - series: 'roundtrip_store_bytes'
        values: 700x14 850x15
    alert_rule_test:
      - {eval_time: 14m, alertname: RoundtripStoreNearLimit, exp_alerts: []}
      - eval_time: 30m
        alertname: RoundtripStoreNearLimit
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Rooms and replays take 85% of their budget.
              runbook: docs/operating.md#roundtripstorenearlimit

  - name: a bot's error is an alert, and a cheaper bot under load is not
    interval: 1m
    input_series:
      - series: 'roundtrip_bot_fallbacks_total{cause="overload"}'
        values: 0+9x20
      - series: 'roundtrip_bot_fallbacks_total{cause="error"}'
        values: 0x10 1x9
    alert_rule_test:
      - {eval_time: 10m, alertname: RoundtripBotsFailing, exp_alerts: []}
      - eval_time: 12m
        alertname: RoundtripBotsFailing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A bot has failed, and taken the prompt's default.
              runbook: docs/operating.md#roundtripbotsfailing

  - name: one unexpected error is an alert
    interval: 1m
    input_series:
      - series: 'roundtrip_internal_errors_total{service="engine"}'
        values: 0x10 1x9
    alert_rule_test:
      - {eval_time: 10m, alertname: RoundtripInternalErrors, exp_alerts: []}
      - eval_time: 12m
        alertname: RoundtripInternalErrors
        exp_alerts:
          - exp_labels: {severity: warning, service: engine}
            exp_annotations:
              summary: engine has met an error that no code expected.
              runbook: docs/operating.md#roundtripinternalerrors

  - name: a burst of shedding is not an alert, and minutes of it are
    interval: 1m
    input_series:
      - series: 'roundtrip_shed_calls_total{priority="new_game"}'
        values: 0 90x9 91+5x15
    alert_rule_test:
      - {eval_time: 7m, alertname: RoundtripSheddingLoad, exp_alerts: []}
      - eval_time: 20m
        alertname: RoundtripSheddingLoad
        exp_alerts:
          - exp_labels: {severity: warning, priority: new_game}
            exp_annotations:
              summary: Gateways keep refusing new_game calls because of overload.
              runbook: docs/operating.md#roundtripsheddingload

  - name: a gateway is unheard for a moment as it starts, and for longer behind a cut route
    interval: 1m
    input_series:
      - series: 'roundtrip_gateways_unheard{instance="clock-1"}'
        values: 0 1 0 0 1x5
    alert_rule_test:
      - {eval_time: 1m, alertname: RoundtripGatewaysUnheard, exp_alerts: []}
      - eval_time: 6m
        alertname: RoundtripGatewaysUnheard
        exp_alerts:
          - exp_labels: {severity: warning, instance: clock-1}
            exp_annotations:
              summary: clock-1 cannot hear a gateway that other replicas hear.
              runbook: docs/operating.md#roundtripgatewaysunheard

  - name: a NATS node that restarts is not an alert, and one that stays unhealthy is
    interval: 1m
    input_series:
      - series: 'up{job="roundtrip-nats", instance="nats-0"}'
        values: 1x10
      - series: 'nats_healthy{job="roundtrip-nats", instance="nats-0"}'
        values: 1 0 1 1 0x6
    alert_rule_test:
      - {eval_time: 2m, alertname: RoundtripNatsUnhealthy, exp_alerts: []}
      - eval_time: 7m
        alertname: RoundtripNatsUnhealthy
        exp_alerts:
          - exp_labels: {severity: warning, job: roundtrip-nats, instance: nats-0}
            exp_annotations:
              summary: nats-0 is unhealthy, or cannot be scraped.
              runbook: docs/operating.md#roundtripnatsunhealthy

  - name: NATS vanishes from the targets
    interval: 1m
    input_series:
      - series: 'up{job="roundtrip-nats", instance="nats-0"}'
        values: 1x3 stale
    alert_rule_test:
      - {eval_time: 3m, alertname: RoundtripNatsUnhealthy, exp_alerts: []}
      - eval_time: 8m
        alertname: RoundtripNatsUnhealthy
        exp_alerts:
          - exp_labels: {severity: warning, job: roundtrip-nats}
            exp_annotations:
              summary: NATS is unhealthy, or cannot be scraped.
              runbook: docs/operating.md#roundtripnatsunhealthy

  - name: a NATS node's disk fills
    interval: 1m
    input_series:
      - series: 'nats_disk_bytes{job="roundtrip-nats", instance="nats-0"}'
        values: 100x20
      - series: 'nats_disk_free_bytes{job="roundtrip-nats", instance="nats-0"}'
        values: 25x9 15x10
    alert_rule_test:
      - {eval_time: 9m, alertname: RoundtripNatsDiskFilling, exp_alerts: []}
      - eval_time: 16m
        alertname: RoundtripNatsDiskFilling
        exp_alerts:
          - exp_labels: {severity: warning, job: roundtrip-nats, instance: nats-0}
            exp_annotations:
              summary: nats-0 has 15% of its disk left.
              runbook: docs/operating.md#roundtripnatsdiskfilling

  - name: a NATS node's store nears its limit
    interval: 1m
    input_series:
      - series: 'nats_store_limit_bytes{job="roundtrip-nats", instance="nats-0"}'
        values: 100x20
      - series: 'nats_store_bytes{job="roundtrip-nats", instance="nats-0"}'
        values: 75x9 85x10
    alert_rule_test:
      - {eval_time: 9m, alertname: RoundtripNatsStoreNearLimit, exp_alerts: []}
      - eval_time: 16m
        alertname: RoundtripNatsStoreNearLimit
        exp_alerts:
          - exp_labels: {severity: warning, job: roundtrip-nats, instance: nats-0}
            exp_annotations:
              summary: nats-0 stores 85% of max_file_store.
              runbook: docs/operating.md#roundtripnatsstorenearlimit

  - name: a deployment without admin does not miss it
    interval: 1m
    input_series:
      - series: 'roundtrip_ready{service="gateway", instance="gateway-1"}'
        values: 1x30
    alert_rule_test:
      - {eval_time: 20m, alertname: RoundtripAdminDown, exp_alerts: []}

  - name: admin is missed when it is not ready or has vanished, but no game is
    interval: 1m
    input_series:
      - series: 'roundtrip_ready{service="gateway", instance="gateway-1"}'
        values: 1x30
      - series: 'roundtrip_ready{service="matchmaking", instance="matchmaking-1"}'
        values: 1x30
      - series: 'roundtrip_ready{service="engine", instance="engine-1"}'
        values: 1x30
      - series: 'roundtrip_ready{service="clock", instance="clock-1"}'
        values: 1x30
      - series: 'roundtrip_ready{service="bots", instance="bots-1"}'
        values: 1x30
      - series: 'up{service="admin", instance="admin-1"}'
        values: 1x18 stale
      - series: 'roundtrip_ready{service="admin", instance="admin-1"}'
        values: 1x8 0x9 stale
      - series: 'roundtrip_partitions{service="engine", instance="engine-1"}'
        values: 256x30
      - series: 'roundtrip_partitions_owned{service="admin", instance="admin-1"}'
        values: 0x18 stale
    alert_rule_test:
      - {eval_time: 8m, alertname: RoundtripAdminDown, exp_alerts: []}
      - {eval_time: 12m, alertname: RoundtripAdminDown, exp_alerts: []}
      - eval_time: 16m
        alertname: RoundtripAdminDown
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No replica of admin is ready. Games go on.
              runbook: docs/operating.md#roundtripadmindown
      - eval_time: 29m
        alertname: RoundtripAdminDown
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No replica of admin is ready. Games go on.
              runbook: docs/operating.md#roundtripadmindown
      - {eval_time: 16m, alertname: RoundtripServiceDown, exp_alerts: []}
    promql_expr_test:
      - {eval_time: 5m, expr: 'service:roundtrip_partitions:unowned{service="admin"}', exp_samples: []}

  - name: the database is down only when no replica reaches it
    interval: 1m
    input_series:
      - series: 'roundtrip_admin_database_up{instance="admin-1"}'
        values: 0x20
      - series: 'roundtrip_admin_database_up{instance="admin-2"}'
        values: 1x9 0x10
    alert_rule_test:
      - {eval_time: 9m, alertname: RoundtripAdminDatabaseDown, exp_alerts: []}
      - eval_time: 14m
        alertname: RoundtripAdminDatabaseDown
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The admin service cannot reach its database. Games go on.
              runbook: docs/operating.md#roundtripadmindatabasedown

  - name: catching up after an outage is not an alert, and staying behind is
    interval: 1m
    input_series:
      - series: 'roundtrip_admin_events_behind'
        values: 50000x4 0x4 50000x20
    alert_rule_test:
      - {eval_time: 9m, alertname: RoundtripAdminBehind, exp_alerts: []}
      - {eval_time: 15m, alertname: RoundtripAdminBehind, exp_alerts: []}
      - eval_time: 22m
        alertname: RoundtripAdminBehind
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The admin service is far behind on events.
              runbook: docs/operating.md#roundtripadminbehind

  - name: events are lost by a publisher, or expire in the stream
    interval: 1m
    input_series:
      - series: 'roundtrip_events_dropped_total'
        values: 0x9 3x50
      - series: 'roundtrip_admin_event_gaps_total'
        values: 0x39 1x20
    alert_rule_test:
      - {eval_time: 9m, alertname: RoundtripEventsLost, exp_alerts: []}
      - {eval_time: 35m, alertname: RoundtripEventsLost, exp_alerts: []}
      - eval_time: 12m
        alertname: RoundtripEventsLost
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Events were dropped before the admin service indexed them.
              runbook: docs/operating.md#roundtripeventslost
      - eval_time: 42m
        alertname: RoundtripEventsLost
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Events were dropped before the admin service indexed them.
              runbook: docs/operating.md#roundtripeventslost

  - name: a deletion may take a while, but not over an hour
    interval: 1m
    input_series:
      - series: 'roundtrip_oldest_deletion_seconds'
        values: 0+60x70
    alert_rule_test:
      - {eval_time: 59m, alertname: RoundtripDeletionOverdue, exp_alerts: []}
      - eval_time: 62m
        alertname: RoundtripDeletionOverdue
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A player's data has waited over an hour to be deleted.
              runbook: docs/operating.md#roundtripdeletionoverdue

  - name: a webhook may be retried for a while
    interval: 1m
    input_series:
      - series: 'roundtrip_admin_oldest_delivery_seconds'
        values: 0+60x20
    alert_rule_test:
      - {eval_time: 14m, alertname: RoundtripWebhooksLate, exp_alerts: []}
      - eval_time: 17m
        alertname: RoundtripWebhooksLate
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A webhook's delivery has waited over 15 minutes. Games go on.
              runbook: docs/operating.md#roundtripwebhookslate
