{{- if eq (empty .Values.config) (empty .Values.existingConfigMap) }}
{{- fail "set either config (--set-file config=platform.yaml) or existingConfigMap" }}
{{- end }}
{{- with .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "drift.name" $ }}-config
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ include "drift.labels" $ }}
data:
  platform.yaml: {{ toJson . }}
{{- end }}
