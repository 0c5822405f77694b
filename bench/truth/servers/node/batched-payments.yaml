server:
  start: node routes.cjs
  env: { CHANGE: batched-payments }
ready: { path: /health }
requests:
  - { path: /, weight: 19 }
  - { path: /pay, weight: 1 }
