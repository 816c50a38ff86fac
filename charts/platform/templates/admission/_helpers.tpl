{{/* CEL: the caller is Crossplane, a provider or one of Kubernetes' clean-up controllers. */}}
{{- define "platform.isController" -}}
{{ printf "system:serviceaccounts:%s" .Release.Namespace | toJson }} in request.userInfo.?groups.orValue([]) ||
request.userInfo.username in [
  "system:kube-controller-manager",
  "system:serviceaccount:kube-system:generic-garbage-collector",
  "system:serviceaccount:kube-system:namespace-controller"]
{{- end }}

{{/* CEL: the caller may do anything, and so could delete these rules anyway. */}}
{{- define "platform.isAdmin" -}}
authorizer.group("*").resource("*").check("*").allowed()
{{- end }}

{{/* The binding that enforces a policy. Takes the policy's name. */}}
{{- define "platform.binding" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ . }}
  {{- include "platform.metadata" . | nindent 2 }}
spec:
  policyName: {{ . }}
  validationActions: [Deny]
{{- end }}
