# Neither server has authentication, and the probes need both to listen on the pod's address. So this decides who may
# call them: pods of this namespace with the label below. Add your Prometheus as a second peer.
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
        - { protocol: TCP, port: 8000 }
