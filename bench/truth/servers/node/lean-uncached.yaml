server:
  start: node changes.cjs
  env: { CHANGE: lean-uncached }
ready: { path: /health }
requests:
  - path: /items/${random:1-60000}
