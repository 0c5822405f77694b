server:
  start: node changes.cjs
  env: { CHANGE: slow-sign-ups }
ready: { path: /health }
requests:
  - { path: /, weight: 20 }
  - path: /winners
