apiVersion: platform.refplat.org/v1beta1
kind: BackupStore
metadata:
  name: gitea
spec:
  project: gitea
  retentionDays: 7
  writers:
    dump:
      prefix: dumps/
      access: write-only
      serviceAccount: {namespace: gitea, name: backup}
    postgres:
      prefix: pg/
      access: read-write
      retentionDays: 14
      serviceAccount: {namespace: gitea, name: db}
