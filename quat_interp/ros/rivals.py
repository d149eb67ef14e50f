"""Finds others who steer our output, or publish it as well."""

from rclpy.node import Node

from .loop import Loop


def find_rivals(node: Node, loop: Loop) -> dict[str, str]:
    """A description of each kind of rivalry that there is now."""
    problems = {}
    with loop.lock:
        topics = loop.inputs.rivals()
    if topics:
        senders = [
            f"{info.node_name} on {topic}"
            for topic in topics
            for info in node.get_publishers_info_by_topic(topic)
        ]
        problems["rival_input"] = "Rival sources fight over one output: " + ", ".join(senders)
    for publisher in loop.outputs.pose_publishers:
        topic = publisher.topic_name
        if loop.main.sample is not None and node.count_publishers(topic) > 1:
            problems.setdefault("rival_output", f"A rival node also publishes {topic}")
    return problems
