server:
  start: node routes.cjs
  env: { CHANGE: lasting-receipts }
ready: { path: /health }
requests:
  - path: /
