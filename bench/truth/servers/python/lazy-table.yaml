server:
  start: python3 steps.py
  env: { TABLE: lazy }
ready: { path: /health }
requests:
  - path: /
