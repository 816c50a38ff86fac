{{- if eq .Values.stage "providers" }}
{{- range .Values.packages.services }}
---
{{ include "platform.provider" (list $ (printf "provider-aws-%s" .)) }}
{{- end }}
{{- end }}
