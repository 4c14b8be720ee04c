# fillplan has no authentication, so this decides who may call it: pods of this namespace with the
# label below. fillplan itself calls no one.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fillplan
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: fillplan }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { fillplan-client: "true" }
      ports:
        - { protocol: TCP, port: 7411 }
    # The health and the metrics, for a Prometheus in any namespace.
    - from:
        - namespaceSelector: {}
      ports:
        - { protocol: TCP, port: 7412 }
