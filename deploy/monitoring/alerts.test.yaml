# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: every conversation fails, after three rounds each
    interval: 1m
    input_series:
      - { series: 'fillplan_requests_total{job="a", route="/fill", outcome="asking"}', values: 0+30x60 }
      - { series: 'fillplan_requests_total{job="a", route="/fill", outcome="schema_violation"}', values: 0+10x60 }
      - { series: 'fillplan_retries_total{job="a", code="wrong_type"}', values: 0+20x60 }
      - { series: 'fillplan_requests_total{job="a", route="/validate", outcome="ok"}', values: 0+50x60 }
    alert_rule_test:
      - eval_time: 45m
        alertname: FillplanAnswersRefused
        exp_alerts:
          - exp_labels: { job: a, severity: warning }
            exp_annotations:
              summary: More than a tenth of the model's answers are refused. fillplan_refusals_total has the codes.
      - eval_time: 45m
        alertname: FillplanManyRetries
        exp_alerts:
          - exp_labels: { job: a, severity: warning }
            exp_annotations:
              summary: There is more than one retry for every two conversations. fillplan_retries_total has the codes.
  - name: the answers are valid, but the source does not bear them out
    interval: 1m
    input_series:
      - { series: 'fillplan_requests_total{job="a", route="/fill", outcome="ok"}', values: 0+10x60 }
      - { series: 'fillplan_fields_total{job="a"}', values: 0+100x60 }
      - { series: 'fillplan_doubted_fields_total{job="a"}', values: 0+30x60 }
    alert_rule_test:
      - eval_time: 45m
        alertname: FillplanManyDoubts
        exp_alerts:
          - exp_labels: { job: a, severity: warning }
            exp_annotations:
              summary: More than a fifth of the fields are to be checked. fillplan_doubts_total has the reasons.
      - eval_time: 45m
        alertname: FillplanAnswersRefused
        exp_alerts: []
  - name: a good model, and a caller with a bug
    interval: 1m
    input_series:
      - { series: 'fillplan_requests_total{job="a", route="/fill", outcome="ok"}', values: 0+100x60 }
      - { series: 'fillplan_requests_total{job="a", route="/fill", outcome="schema_violation"}', values: 0+2x60 }
      - { series: 'fillplan_requests_total{job="a", route="/fill", outcome="invalid_request"}', values: 0+50x60 }
      - { series: 'fillplan_retries_total{job="a", code="wrong_type"}', values: 0+5x60 }
      - { series: 'fillplan_retries_total{job="a", code="provider_error"}', values: 0+90x60 }
      - { series: 'fillplan_fields_total{job="a"}', values: 0+1000x60 }
      - { series: 'fillplan_doubted_fields_total{job="a"}', values: 0+50x60 }
    alert_rule_test:
      - eval_time: 45m
        alertname: FillplanAnswersRefused
        exp_alerts: []
      - eval_time: 45m
        alertname: FillplanManyRetries
        exp_alerts: []
      - eval_time: 45m
        alertname: FillplanManyDoubts
        exp_alerts: []
      - eval_time: 45m
        alertname: FillplanProviderErrors
        exp_alerts: []
      - eval_time: 45m
        alertname: FillplanFailing
        exp_alerts: []
  - name: a wrong key, and a full queue
    interval: 1m
    input_series:
      - { series: 'fillplan_requests_total{job="a", route="/fill", outcome="invalid_request"}', values: 0+10x60 }
      - { series: 'fillplan_refusals_total{job="a", code="provider_error"}', values: 0+10x60 }
      - { series: 'fillplan_requests_total{job="a", route="/fill", outcome="overloaded"}', values: 0+1x60 }
    alert_rule_test:
      - eval_time: 45m
        alertname: FillplanProviderErrors
        exp_alerts:
          - exp_labels: { job: a, severity: warning }
            exp_annotations:
              summary: More than a tenth of the jobs end in an error of the provider.
      - eval_time: 45m
        alertname: FillplanFailing
        exp_alerts:
          - exp_labels: { job: a, severity: warning }
            exp_annotations:
              summary: More than one request in a hundred gets a 503 or a 500.
