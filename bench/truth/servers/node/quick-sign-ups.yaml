server:
  start: node changes.cjs
  env: { CHANGE: quick-sign-ups }
ready: { path: /health }
requests:
  - { path: /, weight: 20 }
  - path: /winners
