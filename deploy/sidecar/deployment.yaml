apiVersion: apps/v1
kind: Deployment
metadata:
  name: model-server
  labels: { app.kubernetes.io/name: model-server, fillplan-sidecar: "true" }
spec:
  replicas: 1
  # The startup probe's 900 s, and as long again to stop the old pod and pull the image. The default is 600 s.
  progressDeadlineSeconds: 1800
  # The old pod goes first, so that an update needs no spare GPU. With one replica there is a gap in service.
  strategy:
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: model-server }
  template:
    metadata:
      labels: { app.kubernetes.io/name: model-server }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: vllm
          image: vllm/vllm-openai
          command: [vllm, serve, Qwen/Qwen2.5-1.5B-Instruct]
          env:
            # The image has no account for this user, so it needs a name and a home for its caches.
            - { name: USER, value: vllm }
            - { name: HOME, value: /cache }
          ports:
            - { name: vllm, containerPort: 8000 }
          startupProbe:
            httpGet: { path: /health, port: vllm }
            periodSeconds: 10
            failureThreshold: 90
          readinessProbe:
            httpGet: { path: /health, port: vllm }
          resources:
            requests: { cpu: "2", memory: 8Gi }
            limits: { memory: 16Gi, nvidia.com/gpu: 1 }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: cache, mountPath: /cache }
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - { name: cache, emptyDir: {} }
        - { name: shared-memory, emptyDir: { medium: Memory, sizeLimit: 2Gi } }
