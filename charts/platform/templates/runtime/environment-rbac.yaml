{{- if and (eq .Values.stage "runtime") (has "environment" .Values.apis) }}
{{- $all := list "get" "list" "watch" "create" "update" "patch" "delete" | toJson }}
# What Crossplane composes for an environment, beyond what it may write anyway.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bootstrap:compose-environments
  {{- include "platform.metadata" . | nindent 2 }}
    rbac.crossplane.io/aggregate-to-crossplane: "true"
rules:
  - {apiGroups: [""], resources: [namespaces, resourcequotas, limitranges], verbs: {{ $all }}}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: {{ $all }}}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: {{ $all }}}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], resourceNames: ["bootstrap:developer"], verbs: [bind]}
  # Whatever the cluster uses today: after a switch, Crossplane must delete the old kinds.
  - {apiGroups: [cilium.io], resources: [ciliumnetworkpolicies], verbs: {{ $all }}}
  - {apiGroups: [policies.kyverno.io], resources: [validatingpolicies], verbs: {{ $all }}}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicies, validatingadmissionpolicybindings], verbs: {{ $all }}}
---
# Not the built-in edit, which could rewrite the network policies.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bootstrap:developer
  {{- include "platform.metadata" . | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [pods, services, configmaps, secrets, serviceaccounts, persistentvolumeclaims], verbs: {{ $all }}}
  - {apiGroups: [""], resources: [pods/exec, pods/portforward], verbs: [get, create]}
  - {apiGroups: [""], resources: [pods/log, events, resourcequotas, limitranges], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [deployments, deployments/scale, statefulsets, statefulsets/scale, replicasets], verbs: {{ $all }}}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: {{ $all }}}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: {{ $all }}}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: {{ $all }}}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: {{ $all }}}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, watch]}
  - {apiGroups: [gateway.networking.k8s.io], resources: [httproutes, grpcroutes], verbs: {{ $all }}}
{{- end }}
