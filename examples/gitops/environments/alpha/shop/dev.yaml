apiVersion: platform.refplat.org/v1beta1
kind: XEnvironment
metadata:
  name: alpha-shop-dev
spec:
  team: alpha
  product: shop
  stage: dev
  services:
    storefront:
      serviceAccount: app-alpha
