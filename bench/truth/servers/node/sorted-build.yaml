server:
  start: node changes.cjs
  env: { CHANGE: sorted-build }
ready: { path: /health }
requests:
  - path: /
