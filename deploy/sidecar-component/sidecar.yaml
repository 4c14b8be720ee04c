apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: { fillplan-metrics: "true" }
    spec:
      # A native sidecar: it is up before your containers start, and stops after them.
      initContainers:
        - name: fillplan
          image: fillplan
          restartPolicy: Always
          env:
            - { name: FILLPLAN_LISTEN, value: "127.0.0.1:7411" }
            - { name: FILLPLAN_METRICS_LISTEN, value: "0.0.0.0:7412" }
          ports:
            - { name: fillplan-stats, containerPort: 7412 }
          # The kubelet cannot reach the pod's loopback, so the probes run inside. There is none for readiness, which
          # would take your own containers out of service too.
          startupProbe:
            exec: { command: [/fillplan, health] }
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 30
          livenessProbe:
            exec: { command: [/fillplan, health] }
            periodSeconds: 10
            timeoutSeconds: 3
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { cpu: "2", memory: 768Mi }
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
