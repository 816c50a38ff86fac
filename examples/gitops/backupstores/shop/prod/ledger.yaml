apiVersion: platform.refplat.org/v1beta1
kind: BackupStore
metadata:
  name: ledger
spec:
  project: shop
  retentionDays: 90
  lockDays: 30
  writers:
    export:
      prefix: ledger/
      access: write-only
      serviceAccount: {namespace: payments, name: export}
