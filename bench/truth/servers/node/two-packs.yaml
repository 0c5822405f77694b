server:
  start: node routes.cjs
  env: { CHANGE: two-packs }
ready: { path: /health }
requests:
  - path: /
