# Prometheus's HTTP API. The snapshots are of 2.14.0; check 2.34.0 to see real drift.
#   drift check --config configs/prometheus.yaml
snapshots: ../snapshots

probes:
  - name: prometheus-runtimeinfo
    http:
      url: ${PROMETHEUS_URL:-http://127.0.0.1:9090}/api/v1/status/runtimeinfo
  - name: prometheus-buildinfo
    http:
      url: ${PROMETHEUS_URL:-http://127.0.0.1:9090}/api/v1/status/buildinfo
  - name: prometheus-flags
    http:
      url: ${PROMETHEUS_URL:-http://127.0.0.1:9090}/api/v1/status/flags
  - name: prometheus-targets
    http:
      url: ${PROMETHEUS_URL:-http://127.0.0.1:9090}/api/v1/targets
  - name: prometheus-rules
    http:
      url: ${PROMETHEUS_URL:-http://127.0.0.1:9090}/api/v1/rules
  - name: prometheus-alerts
    http:
      url: ${PROMETHEUS_URL:-http://127.0.0.1:9090}/api/v1/alerts
  - name: prometheus-query
    http:
      url: ${PROMETHEUS_URL:-http://127.0.0.1:9090}/api/v1/query?query=up

slack:
  webhook_url: ${SLACK_WEBHOOK_URL}
