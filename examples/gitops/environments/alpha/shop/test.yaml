apiVersion: platform.refplat.org/v1beta1
kind: XEnvironment
metadata:
  name: alpha-shop-test
spec:
  team: alpha
  product: shop
  stage: test
  tier: pci
  residency: {allowedLocations: [us-east-1]}
  preview: true
  domains: [test.shop.example.com]
  quota: {cpu: 2, memory: 4Gi}
  services:
    storefront:
      resources:
        docs: {kind: objectstore, engine: s3, access: readwrite}
        orders: {kind: stream, engine: sqs, class: fifo, access: readwrite}
    worker:
      resources:
        events: {kind: stream, engine: sns, access: readwrite}
        carts: {kind: keyvalue, engine: dynamodb, params: {hashKey: cart, ttlAttribute: expires}}
