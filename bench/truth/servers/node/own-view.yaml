server:
  start: node routes.cjs
  env: { CHANGE: own-view }
ready: { path: /health }
requests:
  - path: /orders/${random:1-9000}
