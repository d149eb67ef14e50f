from quat_interp.ros.transport.merging import Merger


def merged(*rounds, memory=100):
    """Each round is what the (reliable, best-effort) subscriptions hold, as send times."""
    merger, result = Merger(memory), []
    for queues in rounds:
        deliveries = ([(b"same", {"source_timestamp": sent}) for sent in q] for q in queues)
        result += [info["source_timestamp"] for _, info in merger.merge(*deliveries)]
    return result


def test_each_message_comes_once_whichever_copy_is_first():
    assert merged(([1], [1, 2]), ([2, 3], []), ([], [3, 4]), memory=3) == [1, 2, 3, 4]


def test_message_that_best_effort_lost_is_recovered_in_order():
    assert merged(([1, 2], [2]), ([3], [])) == [1, 2, 3]


def test_message_resent_after_its_successor_was_used_is_dropped():
    assert merged(([], [2]), ([1, 2, 3], [3])) == [2, 3]


def test_publisher_with_a_slow_clock_is_still_heard():
    assert merged(([1000], [1000]), ([], [5]), ([1001], [1001, 6])) == [1000, 5, 6, 1001]
