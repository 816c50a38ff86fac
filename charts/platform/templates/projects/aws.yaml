{{- if eq .Values.stage "projects" }}
{{- range .Values.projects }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote .namespace }}
  {{- include "platform.metadata" . | nindent 2 }}
    {{ $.Values.apiGroup }}/project: {{ quote .name }}
    pod-security.kubernetes.io/enforce: restricted
{{- $project := . }}
{{- range $name, $onward := dict .name "" (printf "%s-registry" .name) (get . "registryArn") }}
{{- if or $onward (eq $name $project.name) }}
---
apiVersion: aws.m.upbound.io/v1beta1
kind: ProviderConfig
metadata:
  # Not one name for all: equal names confuse Crossplane's count of their users.
  name: {{ quote $name }}
  namespace: {{ quote $project.namespace }}
  {{- include "platform.metadata" . | nindent 2 }}
    {{ $.Values.apiGroup }}/project: {{ quote $project.name }}
spec:
  credentials:
    source: WebIdentity
    webIdentity:
      roleARN: {{ quote $project.deployerArn }}
      roleSessionName: crossplane
      tokenConfig:
        source: Filesystem
        fs:
          path: {{ include "platform.tokenDirectory" . }}/token
  {{- with $onward }}
  assumeRoleChain:
    - roleARN: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
