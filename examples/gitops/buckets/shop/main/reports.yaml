# For ../../../../clouds.yaml. The namespace decides the project.
apiVersion: platform.refplat.org/v1alpha1
kind: Bucket
metadata: {name: reports, namespace: shop}
spec:
  parameters: {acl: private}
  compositionSelector: {matchLabels: {provider: gcp}}
