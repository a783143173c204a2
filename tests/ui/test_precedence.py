"""What a server's pool may start, and when."""

import asyncio
from concurrent.futures import wait

from pdeid.threads import background, pool
from pdeid.ui.precedence import pages_first
from tests.ui.library import in_own_thread


@in_own_thread
def test_a_busy_loop_holds_back_background_work_and_no_other(monkeypatch):
    async def serve():
        pages_first()
        with background():
            late = pool.submit(abs, -1)
        assert pool.submit(abs, -2).result(60) == 2
        assert wait([late], 0.3).not_done  # This blocks the loop.
        assert await asyncio.wrap_future(late) == 1

    monkeypatch.setattr(pool, "has_time", pool.has_time)
    asyncio.run(serve())
    with background():
        assert pool.submit(abs, -3).result(60) == 3  # The server has gone.
