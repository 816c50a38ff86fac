apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "drift.serviceAccount" . | toJson }}
  namespace: {{ toJson .Release.Namespace }}
  labels: {{ include "drift.labels" . }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
automountServiceAccountToken: false
