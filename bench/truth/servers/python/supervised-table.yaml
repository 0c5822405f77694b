server:
  start: python3 steps.py
  env: { TABLE: eager, SUPERVISED: 1 }
ready: { path: /health }
requests:
  - path: /
