server:
  start: node changes.cjs
  env: { CHANGE: scanning }
ready: { path: /health }
requests:
  - path: /
