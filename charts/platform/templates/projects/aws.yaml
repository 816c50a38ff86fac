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
---
apiVersion: aws.m.upbound.io/v1beta1
kind: ProviderConfig
metadata:
  # Not one name for all: equal names confuse Crossplane's count of their users.
  name: {{ quote .name }}
  namespace: {{ quote .namespace }}
  {{- include "platform.metadata" . | nindent 2 }}
    {{ $.Values.apiGroup }}/project: {{ quote .name }}
spec:
  credentials:
    source: WebIdentity
    webIdentity:
      roleARN: {{ quote .deployerArn }}
      roleSessionName: crossplane
      tokenConfig:
        source: Filesystem
        fs:
          path: {{ include "platform.tokenDirectory" . }}/token
{{- end }}
{{- end }}
