apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - network-policy.yaml
  - service.yaml
components:
  - ../sidecar-component
# Here the callers are other pods, so fillplan listens on the pod's address.
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: model-server }
      spec:
        template:
          spec:
            initContainers:
              - name: fillplan
                env: [{ name: FILLPLAN_LISTEN, value: "0.0.0.0:7411" }]
# Add newName: the image that you built from the Dockerfile and pushed.
images:
  - name: fillplan
    newTag: 0.1.0
  - name: vllm/vllm-openai
    newTag: v0.36.0
