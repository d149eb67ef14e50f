"""The frame names that the node and its tools choose themselves. Needs no ROS."""

DEFAULT_PARENT = "world"  # Where neither parent_frame nor a target names one.


def view_frame(namespace: str) -> str:
    """A leaf of tf that lies on the output's parent frame, whichever that turns out to be.

    RViz needs its fixed frame at start, but the parent may come only with the first target.
    All namespaces share /tf_static, so each has its own.
    """
    return "_".join([*filter(None, namespace.split("/")), "quat_interp_view"])
