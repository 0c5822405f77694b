server:
  start: node changes.cjs
  env: { CHANGE: wide-lock }
ready: { path: /health }
requests:
  - path: /
