server:
  start: node routes.cjs
  env: { CHANGE: single-payments }
ready: { path: /health }
requests:
  - { path: /, weight: 19 }
  - { path: /pay, weight: 1 }
