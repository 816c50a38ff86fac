{{- if and .Values.kubeconfig.context .Values.kubeconfig.existingSecret }}
{{- fail "set kubeconfig.context or kubeconfig.existingSecret, not both" }}
{{- end }}
{{- with .Values.kubeconfig.context }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "drift.name" $ }}-kubeconfig
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ include "drift.labels" $ }}
data:
  config: |
    apiVersion: v1
    kind: Config
    clusters:
    - name: here
      cluster:
        server: https://kubernetes.default.svc
        certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
    users:
    - name: pod
      user:
        tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    contexts:
    - name: {{ toJson . }}
      context: {cluster: here, user: pod}
{{- end }}
