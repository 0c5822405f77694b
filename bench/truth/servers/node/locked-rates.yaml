server:
  start: node routes.cjs
  env: { CHANGE: locked-rates }
ready: { path: /health }
requests:
  - { path: /, weight: 94 }
  - { path: /offers, weight: 5 }
  - { path: /checkout, weight: 1 }
