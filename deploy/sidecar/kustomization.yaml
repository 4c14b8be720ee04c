apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - network-policy.yaml
  - service.yaml
# Add newName: the image that you built from the Dockerfile and pushed.
images:
  - name: fillplan
    newTag: 0.1.0
  - name: vllm/vllm-openai
    newTag: v0.36.0
