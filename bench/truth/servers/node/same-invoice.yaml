server:
  start: node routes.cjs
  env: { CHANGE: quick-invoice }
ready: { path: /health }
requests:
  - { path: /, weight: 900 }
  - { path: /search, weight: 600 }
  - { path: /invoice, weight: 1 }
