server:
  start: node routes.cjs
  env: { CHANGE: slow-invoice }
ready: { path: /health }
requests:
  - { path: /, weight: 900 }
  - { path: /search, weight: 600 }
  - { path: /invoice, weight: 1 }
