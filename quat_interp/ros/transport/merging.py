"""Makes one stream of a reliable and a best-effort subscription to the same topic."""

from collections import deque

from .rclpy_internals import Delivery


class Merger:
    """Gives out each message once. It remembers the last `memory` of them."""

    def __init__(self, memory: int) -> None:
        self._order: deque[int] = deque(maxlen=memory)
        self._seen: set[int] = set()

    def merge(self, reliable: list[Delivery], best_effort: list[Delivery]) -> list[Delivery]:
        # A lost message is resent along with its successors. If one of those has been given out
        # already, the resent one would turn the output back.
        for index in reversed(range(len(reliable))):
            if _identity(reliable[index]) in self._seen:
                reliable = reliable[index + 1 :]
                break
        fresh = [delivery for delivery in reliable + best_effort if self._is_new(delivery)]
        return sorted(fresh, key=lambda delivery: delivery[1]["source_timestamp"])

    def _is_new(self, delivery: Delivery) -> bool:
        if (identity := _identity(delivery)) in self._seen:
            return False
        if len(self._order) == self._order.maxlen:
            self._seen.remove(self._order[0])
        self._order.append(identity)
        self._seen.add(identity)
        return True


def _identity(delivery: Delivery) -> int:
    data, info = delivery
    return hash((info["source_timestamp"], len(data), data[:256]))
