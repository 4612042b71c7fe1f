{{- if .Values.postgres.bundled }}
{{- $this := list . "postgres" }}
apiVersion: v1
kind: Service
metadata:
  {{- include "turnpike.metadata" $this | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "turnpike.selector" $this | nindent 4 }}
  ports:
    - { name: postgres, port: 5432 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "turnpike.metadata" $this | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "turnpike.name" . }}-postgres
  selector:
    matchLabels:
      {{- include "turnpike.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "turnpike.selector" $this | nindent 8 }}
    spec:
      {{- /* 70 is the user postgres of the Alpine image. */}}
      {{- include "turnpike.pod" (list . "postgres" 70) | nindent 6 }}
      containers:
        - name: postgres
          image: {{ quote .Values.postgres.image }}
          # A failed statement's text and details would put users' messages in the log,
          # and a recycled segment of the write-ahead log would keep erased text.
          args: [-c, log_min_error_statement=panic, -c, log_error_verbosity=terse, -c, wal_recycle=off]
          env:
            - { name: POSTGRES_USER, value: turnpike }
            # Postgres must own its folder, and the volume's root belongs to root.
            - { name: PGDATA, value: /var/lib/postgresql/data/cluster }
            {{- include "turnpike.secretVariable" (list "POSTGRES_PASSWORD" (include "turnpike.credentials" .) "POSTGRES_PASSWORD") | nindent 12 }}
          ports:
            - { name: postgres, containerPort: 5432 }
          readinessProbe:
            exec: { command: [pg_isready, --host=127.0.0.1, --username=turnpike] }
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson .Values.postgres.resources }}
          {{- include "turnpike.container" . | nindent 10 }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: run, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: run, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- include "turnpike.storage" .Values.postgres | nindent 8 }}
{{- end }}
