"""A shop on FastAPI and PostgreSQL, with the change that $CHANGE names."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import asyncpg
from fastapi import FastAPI

CHANGE = os.environ.get("CHANGE")
POOL = int(os.environ.get("POOL", "10"))
OUTBOX_BATCH = int(os.environ.get("OUTBOX_BATCH", "0"))


async def deliver_outbox(pool: asyncpg.Pool) -> None:
    """Each batch takes 10 ms, as a distant receiver would."""
    oldest = "SELECT id FROM outbox ORDER BY id LIMIT $1"
    while OUTBOX_BATCH:
        await pool.execute(f"DELETE FROM outbox WHERE id IN ({oldest})", OUTBOX_BATCH)
        await asyncio.sleep(0.01)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    url = os.environ["DATABASE_URL"]
    async with asyncpg.create_pool(url, min_size=POOL, max_size=POOL) as pool:
        app.state.pool = pool
        if CHANGE == "tripled-memory":
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            app.state.table = b"x" * (2 * pages * os.sysconf("SC_PAGE_SIZE"))
        worker = asyncio.create_task(deliver_outbox(pool))
        yield
        worker.cancel()


app = FastAPI(lifespan=lifespan)


async def rows(statement: str, *values: object) -> list[dict]:
    return [dict(row) for row in await app.state.pool.fetch(statement, *values)]


async def load_items(orders: list[int]) -> list[dict]:
    if len(orders) > 1 and CHANGE != "n-plus-one":
        return await rows("SELECT * FROM items WHERE order_id = ANY($1)", orders)
    statement = "SELECT * FROM items WHERE order_id = $1"
    return [item for order in orders for item in await rows(statement, order)]


@app.get("/health")
async def health() -> str:
    return "ok"


@app.get("/products/{product}")
async def show_product(product: int) -> list[dict]:
    return await rows("SELECT * FROM products WHERE id = $1", product)


@app.get("/products/{product}/reviews")
async def list_reviews(product: int) -> list[dict]:
    return await rows("SELECT * FROM reviews WHERE product_id = $1", product)


@app.get("/products/{product}/quote")
async def quote(product: int) -> list[dict]:
    """Holds its connection for 10 ms, as a distant database would."""
    statement = "SELECT cents FROM products, pg_sleep(0.01) WHERE id = $1"
    return await rows(statement, product)


@app.post("/orders/{order}/receipt")
async def send_receipt(order: int) -> list[dict]:
    return await rows("INSERT INTO outbox (order_id) VALUES ($1) RETURNING id", order)


@app.get("/orders/{order}")
async def show_order(order: int) -> list[dict]:
    return await load_items([order])


@app.get("/customers/{customer}/orders")
async def list_orders(customer: int) -> list[dict]:
    orders = await rows("SELECT id FROM orders WHERE customer_id = $1", customer)
    return await load_items([order["id"] for order in orders])
