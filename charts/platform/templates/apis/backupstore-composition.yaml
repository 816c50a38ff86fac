{{- if and (eq .Values.stage "apis") (has "backupstore" .Values.apis) }}
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: backupstore-aws
  {{- include "platform.metadata" . | nindent 2 }}
    {{ .Values.apiGroup }}/channel: stable
spec:
  compositeTypeRef:
    apiVersion: {{ printf "%s/v1beta1" .Values.apiGroup | quote }}
    kind: BackupStore
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef:
        name: crossplane-contrib-function-go-templating
      requirements:
        requiredResources:
          - requirementName: constants
            apiVersion: apiextensions.crossplane.io/v1beta1
            kind: EnvironmentConfig
            name: bootstrap
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        options: [missingkey=error]
        inline:
          template: |
            {{- range $path, $_ := .Files.Glob "compositions/{shared,backupstore}/*.tmpl" }}
            {{- $.Files.Get $path | trim | nindent 12 }}
            {{- end }}
{{- end }}
