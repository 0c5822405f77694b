server:
  start: node routes.cjs
  env: { CHANGE: path-cache }
ready: { path: /health }
requests:
  - path: /products?page=${random:1-50}
