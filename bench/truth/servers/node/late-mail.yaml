server:
  start: node routes.cjs
  env: { CHANGE: late-mail }
ready: { path: /health }
requests:
  - { path: /, weight: 9 }
  - { path: /unsent, weight: 1 }
