"""Work that runs ahead of its consumer, but not far."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Protocol


class Future[Result](Protocol):
    def result(self) -> Result: ...


def in_order[Result](futures: Iterable[Future[Result]], ahead: int) -> Iterator[Result]:
    """The results of futures that are made on demand, at most `ahead` beyond the one awaited."""
    pending: deque[Future[Result]] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
