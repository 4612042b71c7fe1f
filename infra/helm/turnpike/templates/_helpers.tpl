{{/* Leaves room for the longest suffix, and for the hash that a StatefulSet adds in its pods' labels. */}}
{{- define "turnpike.name" -}}
{{- ternary .Release.Name (printf "%s-turnpike" .Release.Name) (contains "turnpike" .Release.Name) | trunc 42 | trimSuffix "-" -}}
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "turnpike.selector" -}}
app.kubernetes.io/name: turnpike
app.kubernetes.io/instance: {{ (index . 0).Release.Name | quote }}
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{/* Takes the root and a component, which also ends the name. */}}
{{- define "turnpike.metadata" -}}
name: {{ include "turnpike.name" (index . 0) }}-{{ index . 1 }}
namespace: {{ (index . 0).Release.Namespace | quote }}
labels:
  {{- include "turnpike.selector" . | nindent 2 }}
{{- end }}

{{/* Takes the root and a list of components. */}}
{{- define "turnpike.selectorOfAll" -}}
matchLabels:
  app.kubernetes.io/name: turnpike
  app.kubernetes.io/instance: {{ (index . 0).Release.Name | quote }}
matchExpressions:
  - { key: app.kubernetes.io/component, operator: In, values: {{ index . 1 | sortAlpha | toJson }} }
{{- end }}

{{/* A service's settings over the defaults. Takes the root and the service. */}}
{{- define "turnpike.settings" -}}
{{- $values := (index . 0).Values -}}
{{- mergeOverwrite (deepCopy $values.defaults) (get $values.services (index . 1)) | toJson -}}
{{- end }}

{{/* The restricted Pod Security profile, and a spread over nodes. Takes the root, a component and a user id. */}}
{{- define "turnpike.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ index . 2 }}
  runAsGroup: {{ index . 2 }}
  fsGroup: {{ index . 2 }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- with (index . 0).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "turnpike.selector" . | nindent 8 }}
{{- end }}

{{- define "turnpike.container" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/*
What bubblewrap needs, to add to "turnpike.container". The runtime's profiles forbid its namespaces and its mounts, and
the kernel mounts no new /proc where part of the old one is masked. Only a pod without `hostUsers` may unmask it.
*/}}
{{- define "turnpike.sandbox" -}}
seccompProfile: { type: Unconfined }
appArmorProfile: { type: Unconfined }
procMount: Unmasked
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "turnpike.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "turnpike.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "turnpike.selector" . | nindent 6 }}
{{- end }}

{{/* Takes settings with `size` and `storageClass`. */}}
{{- define "turnpike.storage" -}}
resources: { requests: { storage: {{ .size }} } }
{{- with .storageClass }}
storageClassName: {{ quote . }}
{{- end }}
{{- end }}

{{/* The headless Service, under which each NATS server has a name. */}}
{{- define "turnpike.natsDomain" -}}
{{ include "turnpike.name" . }}-nats.{{ .Release.Namespace }}.svc
{{- end }}

{{/* The three servers, separated by commas. Takes the root, and what goes before and after each host. */}}
{{- define "turnpike.natsServers" -}}
{{- $root := index . 0 -}}
{{- $servers := list -}}
{{- range $number := until 3 -}}
{{- $host := printf "%s-nats-%d.%s" (include "turnpike.name" $root) $number (include "turnpike.natsDomain" $root) -}}
{{- $servers = append $servers (print (index $ 1) $host (index $ 2)) -}}
{{- end -}}
{{- join "," $servers -}}
{{- end }}
