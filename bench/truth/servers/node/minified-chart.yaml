server:
  start: node changes.cjs
  env: { CHANGE: minified-chart }
ready: { path: /health }
requests:
  - path: /
