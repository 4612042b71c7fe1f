{{- if .Values.monitoring.prometheusOperator }}
{{- range $name, $services := dict "ingress" (list "ingress") "services" (without (keys .Values.services) "ingress") }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "turnpike.metadata" (list $ $name) | nindent 2 }}
    {{- with $.Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  jobLabel: app.kubernetes.io/component
  selector:
    {{- include "turnpike.selectorOfAll" (list $ $services) | nindent 4 }}
  podMetricsEndpoints:
    - port: http
      {{- if and (eq $name "ingress") $.Values.tls.secretName }}
      scheme: https
      # Prometheus connects to a pod's address, which no certificate names. It sends no credentials.
      tlsConfig: { insecureSkipVerify: true }
      {{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "turnpike.metadata" (list . "alerts") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "turnpike.metadata" (list . "dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  turnpike.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
