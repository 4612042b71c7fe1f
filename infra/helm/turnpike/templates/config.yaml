apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "turnpike.metadata" (list . "config") | nindent 2 }}
data:
  turnpike.json5: |
    {{- include "turnpike.config" . | nindent 4 }}
  {{- range $name, $text := .Values.files }}
  {{ quote $name }}: {{ toJson $text }}
  {{- end }}
{{- if not .Values.credentialsSecret }}
{{- $existing := (lookup "v1" "Secret" .Release.Namespace (include "turnpike.credentials" .)).data | default dict }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "turnpike.metadata" (list . "credentials") | nindent 2 }}
  annotations:
    # The volumes outlive an uninstall, and Postgres's remembers its password.
    helm.sh/resource-policy: keep
data:
  {{- range list "NATS_PASSWORD" "POSTGRES_PASSWORD" "TURNPIKE_KEY" }}
  {{ . }}: {{ get $existing . | default (randAlphaNum 40 | b64enc) | quote }}
  {{- end }}
{{- end }}
{{- if and .Values.workspaces.enabled (not .Values.workspaces.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "turnpike.metadata" (list . "workspaces") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteMany]
  {{- include "turnpike.storage" .Values.workspaces | nindent 2 }}
{{- end }}
