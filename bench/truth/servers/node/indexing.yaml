server:
  start: node changes.cjs
  env: { CHANGE: indexing }
ready: { path: /health }
requests:
  - path: /
