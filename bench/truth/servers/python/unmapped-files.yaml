server:
  start: python3 steps.py
  env: { MAP_SHARE: 0.003 }
ready: { path: /health }
requests:
  - path: /
