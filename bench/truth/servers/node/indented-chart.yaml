server:
  start: node changes.cjs
  env: { CHANGE: indented-chart }
ready: { path: /health }
requests:
  - path: /
