# Rules for Prometheus. With its Operator, they are the `spec` of a PrometheusRule.
groups:
  - name: fillplan
    rules:
      # Answers that have ended. A round of /fill that asks for more is none, and nor is a caller's own mistake.
      - record: fillplan:answers:rate15m
        expr: >-
          sum by (namespace, job, route, outcome) (rate(fillplan_requests_total{route=~"/validate|/fill",
          outcome=~"ok|no_json|malformed_json|truncated_output|schema_violation|ambiguous_output|ungrounded_output|refused|call_refused"}[15m]))
      - alert: FillplanAnswersRefused
        expr: >-
          sum by (namespace, job) (fillplan:answers:rate15m{outcome!="ok"})
          / sum by (namespace, job) (fillplan:answers:rate15m) > 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: More than a tenth of the model's answers are refused. fillplan_refusals_total has the codes.
      # Each piece of a long source counts its own retries, so raise this bound if you send `split`.
      - alert: FillplanManyRetries
        expr: >-
          sum by (namespace, job) (rate(fillplan_retries_total{code!="provider_error"}[15m]))
          / sum by (namespace, job) (fillplan:answers:rate15m{route="/fill"}) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: There is more than one retry for every two conversations. fillplan_retries_total has the codes.
      - alert: FillplanManyDoubts
        expr: >-
          sum by (namespace, job) (rate(fillplan_doubted_fields_total[15m]))
          / sum by (namespace, job) (rate(fillplan_fields_total[15m])) > 0.2
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: More than a fifth of the fields are to be checked. fillplan_doubts_total has the reasons.
      # With a wrong key, nothing else would fire: no answer arrives at all.
      - alert: FillplanProviderErrors
        expr: >-
          sum by (namespace, job) (rate(fillplan_refusals_total{code="provider_error"}[15m]))
          / sum by (namespace, job) (rate(fillplan_requests_total{route=~"/validate|/fill", outcome!="asking"}[15m])) > 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: More than a tenth of the jobs end in an error of the provider.
      - alert: FillplanFailing
        expr: >-
          sum by (namespace, job) (rate(fillplan_requests_total{outcome=~"overloaded|internal_error"}[15m]))
          / sum by (namespace, job) (rate(fillplan_requests_total{route!~"/healthz|/readyz|/metrics"}[15m])) > 0.01
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: More than one request in a hundred gets a 503 or a 500.
