server:
  start: node routes.cjs
  env: { CHANGE: all-packs }
ready: { path: /health }
requests:
  - path: /
