{{- if eq .Values.stage "runtime" }}
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata:
  name: bootstrap
  {{- include "platform.metadata" . | nindent 2 }}
data:
  {{- toYaml .Values.constants | nindent 2 }}
{{- end }}
