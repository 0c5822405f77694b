server:
  start: node changes.cjs
  env: { CHANGE: narrow-lock }
ready: { path: /health }
requests:
  - path: /
