# Puts fillplan beside the containers of each workload that has the label fillplan-sidecar: "true".
# They reach it at 127.0.0.1:7411. From outside the pod, only its health and its metrics can be reached.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: sidecar.yaml
    target:
      kind: Deployment|StatefulSet|DaemonSet|Job
      labelSelector: fillplan-sidecar=true
