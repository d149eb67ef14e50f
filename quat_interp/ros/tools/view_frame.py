"""The name of RViz's fixed frame, for code that must not import ROS."""


def view_frame(namespace: str) -> str:
    """A leaf of tf that lies on the output's parent frame, whichever that turns out to be.

    RViz needs its fixed frame at start, but the parent may come only with the first target.
    All namespaces share /tf_static, so each has its own.
    """
    return "_".join([*filter(None, namespace.split("/")), "quat_interp_view"])
