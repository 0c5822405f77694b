server:
  start: node routes.cjs
  env: { CHANGE: expiring-receipts }
ready: { path: /health }
requests:
  - path: /
