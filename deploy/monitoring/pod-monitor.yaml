# For the Prometheus Operator. It scrapes the sidecar and the standalone service alike.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: fillplan
spec:
  selector:
    matchLabels: { fillplan-metrics: "true" }
  podMetricsEndpoints:
    - port: fillplan-stats
