# Rules for Prometheus. With its Operator, they are the `spec` of a PrometheusRule.
groups:
  - name: fillplan
    rules:
      # Answers that have ended. A round of /fill that asks for more is none, and nor is a caller's own mistake.
      - record: fillplan:answers:rate15m
        expr: >-
          sum by (namespace, job, outcome) (rate(fillplan_requests_total{route=~"/validate|/fill",
          outcome=~"ok|no_json|malformed_json|truncated_output|schema_violation|ambiguous_output|ungrounded_output|refused"}[15m]))
      - alert: FillplanAnswersRefused
        expr: >-
          sum by (namespace, job) (fillplan:answers:rate15m{outcome!="ok"})
          / sum by (namespace, job) (fillplan:answers:rate15m) > 0.1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: More than a tenth of the model's answers are refused. fillplan_refusals_total has the codes.
      - alert: FillplanManyRetries
        expr: >-
          sum by (namespace, job) (rate(fillplan_retries_total[15m]))
          / sum by (namespace, job) (fillplan:answers:rate15m) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The model is asked again more than once in two conversations. fillplan_retries_total has the codes.
      - alert: FillplanManyDoubts
        expr: >-
          sum by (namespace, job) (rate(fillplan_doubted_fields_total[15m]))
          / sum by (namespace, job) (rate(fillplan_fields_total[15m])) > 0.2
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: More than a fifth of the fields are to be checked. fillplan_doubts_total has the reasons.
