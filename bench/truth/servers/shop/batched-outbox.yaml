server:
  build: python3 -m pip install --quiet --target packages --requirement requirements.txt
  start: PYTHONPATH=packages python3 -m uvicorn app:app --host 0.0.0.0 --port $PORT --no-access-log
  env: { OUTBOX_BATCH: 100 }
services:
  postgres:
    setup: psql --set ON_ERROR_STOP=1 --file schema.sql
ready: { path: /health }
requests:
  - { name: quote, path: '/products/${random:1-1000}/quote' }
  - { name: receipt, method: POST, path: '/orders/${random:1-1000}/receipt' }
