apiVersion: apps/v1
kind: Deployment
metadata:
  name: fillplan
  labels: { app.kubernetes.io/name: fillplan }
spec:
  # The autoscaler owns `replicas`.
  selector:
    matchLabels: { app.kubernetes.io/name: fillplan }
  template:
    metadata:
      labels: { app.kubernetes.io/name: fillplan, fillplan-metrics: "true" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause below, the 10 seconds that fillplan may take, and a margin.
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: fillplan }
      containers:
        - name: fillplan
          image: fillplan
          env:
            - { name: FILLPLAN_METRICS_LISTEN, value: "0.0.0.0:7412" }
          ports:
            - { name: fillplan, containerPort: 7411 }
            - { name: fillplan-stats, containerPort: 7412 }
          livenessProbe:
            httpGet: { path: /healthz, port: fillplan }
            periodSeconds: 10
            timeoutSeconds: 3
          readinessProbe:
            httpGet: { path: /readyz, port: fillplan }
            periodSeconds: 2
            timeoutSeconds: 3
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { cpu: "2", memory: 768Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          # Gives every node time to stop routing here before SIGTERM.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
