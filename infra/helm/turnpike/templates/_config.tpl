{{/* The user's config, over what the chart provides. */}}
{{- define "turnpike.config" -}}
{{- $provided := dict -}}
{{- if not .Values.config.keys -}}
{{- $_ := set $provided "keys" (dict "admin" (dict "secret" "${TURNPIKE_KEY}" "role" "admin")) -}}
{{- end -}}
{{- if not (or .Values.config.agents .Values.config.plans) -}}
{{- $_ := set $provided "agents" (dict "main" (dict "model" "scripted/small" "tools" (dict "allow" (list "clock")))) -}}
{{- end -}}
{{- if or .Values.nats.bundled (ge (len .Values.nats.monitors) 3) -}}
{{- $_ := set $provided "runtime" (dict "streamReplicas" 3) -}}
{{- end -}}
{{- if .Values.workspaces.enabled -}}
{{- $_ := set $provided "tools" (dict "workspaces" "/workspaces") -}}
{{- end -}}
{{- mergeOverwrite $provided (deepCopy .Values.config) | toPrettyJson -}}
{{- end }}

{{- define "turnpike.credentials" -}}
{{ .Values.credentialsSecret | default (printf "%s-credentials" (include "turnpike.name" .)) }}
{{- end }}

{{/* A line "path VARIABLE" for each ${VARIABLE} in a value. Takes the value and its path. */}}
{{- define "turnpike.variables" -}}
{{- $value := index . 0 -}}
{{- $path := index . 1 -}}
{{- if kindIs "string" $value -}}
{{- range regexFindAll `\$?\$\{[A-Za-z_]\w*\}` $value -1 -}}
{{- if not (hasPrefix "$$" .) }}{{ printf "%s %s\n" (trimPrefix "." $path | nospace) (trimAll "${}" .) }}{{ end -}}
{{- end -}}
{{- else if or (kindIs "map" $value) (kindIs "slice" $value) -}}
{{- range $key, $item := $value }}{{ include "turnpike.variables" (list $item (print $path "." $key)) }}{{ end -}}
{{- end -}}
{{- end }}

{{/* The services that read each variable of `secrets`, as JSON. readers.json is the table that they go by too. */}}
{{- define "turnpike.readers" -}}
{{- $config := include "turnpike.config" . | fromJson -}}
{{- $table := .Files.Get "readers.json" | fromJsonArray -}}
{{- $modelCallers := list "ingress" "turn-runner" "compaction" -}}
{{- $toolsCallModels := false -}}
{{- range $config.knowledge }}{{ if .embeddings }}{{ $toolsCallModels = true }}{{ end }}{{ end -}}
{{- /* The router starts without providers' and checks' secrets, but needs them when somebody runs a regression set. */ -}}
{{- $otherCallers := concat (list "router") (ternary (list "tool-executor") list $toolsCallModels) -}}
{{- $readers := dict -}}
{{- range compact (splitList "\n" (include "turnpike.variables" (list $config ""))) -}}
  {{- $path := first (splitList " " .) -}}
  {{- $variable := last (splitList " " .) -}}
  {{- if not (or (hasKey $.Values.secrets $variable) (hasKey $.Values.env $variable) (eq $variable "TURNPIKE_KEY")) -}}
    {{- fail (printf "config.%s uses ${%s}, which is in neither `secrets` nor `env`." $path $variable) -}}
  {{- end -}}
  {{- $services := keys $.Values.services -}}
  {{- range reverse $table }}{{ if regexMatch .path $path }}{{ $services = .services }}{{ end }}{{ end -}}
  {{- if hasPrefix "providers." $path }}{{ $services = concat $services $otherCallers }}{{ end -}}
  {{- if regexMatch `^agents\.[^.]+\.check\.(model|rubric|url|apiKey|headers)` $path }}{{ $services = append $services "router" }}{{ end -}}
  {{- $_ := set $readers $variable (concat (get $readers $variable | default list) $services) -}}
{{- end -}}
{{- range $variable, $secret := .Values.secrets -}}
  {{- $services := concat (get $readers $variable | default list) ($secret.services | default list) -}}
  {{- /* A well-known provider finds its key without an entry in the config. */ -}}
  {{- if and (not $secret.services) (regexMatch "^((ANTHROPIC|AZURE|AZURE_OPENAI|CEREBRAS|DASHSCOPE|DEEPSEEK|FIREWORKS|GEMINI|GOOGLE|GROQ|MINIMAX|MISTRAL|MOONSHOT|OPENAI|OPENROUTER|TOGETHER|XAI|ZAI|ZHIPU)_API_KEY|AWS_(BEARER_TOKEN_BEDROCK|ACCESS_KEY_ID|SECRET_ACCESS_KEY)|AZURE_CLIENT_SECRET)$" $variable) -}}
    {{- $services = concat $services $modelCallers $otherCallers -}}
  {{- end -}}
  {{- if and (not $secret.services) (regexMatch "(?i)^https?_proxy$" $variable) -}}
    {{- $services = keys $.Values.services -}}
  {{- end -}}
  {{- if not $services -}}
    {{- fail (printf "The config does not use secrets.%s. Use it there, or name its `services`." $variable) -}}
  {{- end -}}
  {{- $_ := set $readers $variable $services -}}
{{- end -}}
{{- toJson $readers -}}
{{- end }}

{{/* The services that use Postgres, separated by spaces. */}}
{{- define "turnpike.postgresClients" -}}
ingress projector router{{ if .Values.config.knowledge }} tool-executor{{ end }}
{{- end }}

{{/* Takes a variable, a Secret and its key. */}}
{{- define "turnpike.secretVariable" -}}
- name: {{ index . 0 | quote }}
  valueFrom: { secretKeyRef: { name: {{ index . 1 | quote }}, key: {{ last . | quote }} } }
{{- end }}

{{/* A service's variables. Takes the root and the service. */}}
{{- define "turnpike.env" -}}
{{- $ := index . 0 -}}
{{- $service := index . 1 -}}
{{- $credentials := include "turnpike.credentials" $ -}}
{{- if $.Values.nats.bundled }}
{{ include "turnpike.secretVariable" (list "NATS_PASSWORD" $credentials "NATS_PASSWORD") }}
- name: NATS_URL
  value: {{ include "turnpike.natsServers" (list $ "nats://turnpike:$(NATS_PASSWORD)@" ":4222") | quote }}
- name: NATS_MONITOR_URL
  value: {{ include "turnpike.natsServers" (list $ "" ":8222") | quote }}
{{- else }}
{{ include "turnpike.secretVariable" (list "NATS_URL" (required "Without the bundled NATS, set nats.urlSecret." $.Values.nats.urlSecret) "NATS_URL") }}
- name: NATS_MONITOR_URL
  value: {{ join "," $.Values.nats.monitors | quote }}
{{- end }}
{{- if has $service (include "turnpike.postgresClients" $ | splitList " ") }}
{{- if $.Values.postgres.bundled }}
{{ include "turnpike.secretVariable" (list "POSTGRES_PASSWORD" $credentials "POSTGRES_PASSWORD") }}
- name: DATABASE_URL
  value: postgres://turnpike:$(POSTGRES_PASSWORD)@{{ include "turnpike.name" $ }}-postgres:5432/turnpike
{{- else }}
{{ include "turnpike.secretVariable" (list "DATABASE_URL" (required "Without the bundled Postgres, set postgres.urlSecret." $.Values.postgres.urlSecret) "DATABASE_URL") }}
{{- end }}
{{- end }}
{{- range $variable, $services := include "turnpike.readers" $ | fromJson }}
{{- if and (has $service $services) (not (hasKey $.Values.env $variable)) }}
{{- $secret := get $.Values.secrets $variable | default (dict "name" $credentials) }}
{{ include "turnpike.secretVariable" (list $variable $secret.name ($secret.key | default $variable)) }}
{{- end }}
{{- end }}
{{- range $variable, $value := $.Values.env }}
- name: {{ quote $variable }}
  value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
{{- end }}
{{- end }}
