# fillplan has no authentication, so this decides who may call it: pods of this namespace with the label below.
# Egress stays open, since a policy is for the whole pod and the model server downloads its weights.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: model-server
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: model-server }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { fillplan-client: "true" }
      ports:
        - { protocol: TCP, port: 7411 }
    # A policy closes each port that it does not name. vLLM keeps the clients that it has without one.
    - ports:
        - { protocol: TCP, port: 8000 }
    # The health and the metrics, for a Prometheus in any namespace.
    - from:
        - namespaceSelector: {}
      ports:
        - { protocol: TCP, port: 7412 }
