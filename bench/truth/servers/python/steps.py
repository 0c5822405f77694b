"""A request passes through twenty functions of equal cost.

The one that $SLOWER names repeats $EXTRA more times. Other variables plant other changes.
"""

import asyncio
import ctypes
import json
import mmap
import os
import random

ORDER = '{"id":7,"city":"Oslo","cents":1250,"tags":["new","gift"],"paid":true}'
RESPONSE = f"HTTP/1.1 200 OK\r\nContent-Length: {len(ORDER)}\r\n\r\n{ORDER}".encode()


def parse_query(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def check_token(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def load_session(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def limit_rate(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def choose_locale(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def read_cart(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def look_up_stock(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def price_items(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def apply_discounts(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def add_tax(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def convert_currency(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def estimate_shipping(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def score_fraud(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def rank_offers(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def filter_fields(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def sort_results(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def render_page(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def sign_cookie(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def count_metrics(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


def write_audit(times: int) -> None:
    for _ in range(times):
        json.loads(ORDER)


STEPS = [
    parse_query,
    check_token,
    load_session,
    limit_rate,
    choose_locale,
    read_cart,
    look_up_stock,
    price_items,
    apply_discounts,
    add_tax,
    convert_currency,
    estimate_shipping,
    score_fraud,
    rank_offers,
    filter_fields,
    sort_results,
    render_page,
    sign_cookie,
    count_metrics,
    write_audit,
]
REPEATS = {step: 25 for step in STEPS}
if "SLOWER" in os.environ:
    REPEATS[globals()[os.environ["SLOWER"]]] += int(os.environ["EXTRA"])
KEPT_BYTES = int(os.environ.get("KEPT_BYTES", "0"))
# Python makes an anonymous map shared, and only what is written to takes memory.
kept = mmap.mmap(-1, 1 << 30) if KEPT_BYTES else None
HOOK_SHARE = float(os.environ.get("HOOK_SHARE", "0"))
MAP_SHARE = float(os.environ.get("MAP_SHARE", "0"))
libc = ctypes.CDLL(None)

# A table of 200 MB, which is filled at once or on first use.
TABLE = os.environ.get("TABLE")
ROWS, ROW_BYTES = 100_000, 2000
table = {row: b"x" * ROW_BYTES for row in range(ROWS if TABLE == "eager" else 0)}
if "SUPERVISED" in os.environ and os.fork():
    os.wait()
    raise SystemExit(1)


def start_hook() -> None:
    """Nothing waits for it, so it stays as a zombie."""
    os.posix_spawn("/bin/true", ["true"], {})


def map_source() -> None:
    """Its file is closed, and it is never unmapped."""
    with open(__file__, "rb") as file:
        libc.mmap(None, 4096, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), None)


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while await reader.readuntil(b"\r\n\r\n"):
            for step, times in REPEATS.items():
                step(times)
            if kept:
                kept.write(b"x" * KEPT_BYTES)
            if TABLE and (row := random.randrange(ROWS)) not in table:
                table[row] = b"x" * ROW_BYTES
            if HOOK_SHARE and random.random() < HOOK_SHARE:
                start_hook()
            if MAP_SHARE and random.random() < MAP_SHARE:
                map_source()
            writer.write(RESPONSE)
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def main() -> None:
    server = await asyncio.start_server(serve, "0.0.0.0", int(os.environ["PORT"]))
    await server.serve_forever()


asyncio.run(main())
