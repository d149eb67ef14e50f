"""Runs the node as a process of its own and talks to it over DDS."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from signal import SIGCONT, SIGTERM

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.utilities import get_rmw_implementation_identifier
from std_srvs.srv import Trigger

ROOT = Path(__file__).resolve().parents[2]
NODE = ("-m", "quat_interp.ros.main")
UDP_ON_LOOPBACK = str(Path(__file__).with_name("ros_udp_on_loopback.xml"))
PATIENCE = 30.0  # Only a failing test waits this long.

RELIABLE = QoSProfile(depth=100)
BEST_EFFORT = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)

_numbers = itertools.count()


class Network:
    """This process's place on a DDS domain that stays on this machine.

    ROS adds Fast DDS's shared memory when it keeps to one machine. With `udp`, the processes that
    we start have UDP alone, as a user's node does.
    """

    def __init__(self, udp=False):
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        self.domain = 20 + os.getpid() % 80
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context, domain_id=self.domain)
        self.environment = {"ROS_DOMAIN_ID": str(self.domain)}
        is_fast_dds = "fastrtps" in get_rmw_implementation_identifier()
        self.has_udp_profile = udp and is_fast_dds and "ROS_LOCALHOST_ONLY" not in os.environ
        if self.has_udp_profile:
            self.environment |= {
                "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # Leaves it to the profile.
                "FASTRTPS_DEFAULT_PROFILES_FILE": UDP_ON_LOOPBACK,
                "FASTDDS_DEFAULT_PROFILES_FILE": UDP_ON_LOOPBACK,
            }

    def close(self):
        self.context.try_shutdown()


class Process:
    """A Python process on the network, with its output kept for reading."""

    def __init__(self, network, *arguments):
        path = os.pathsep.join([str(ROOT), str(ROOT / "test"), os.environ.get("PYTHONPATH", "")])
        self._output = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115
        self.popen = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            env=os.environ | network.environment | {"PYTHONPATH": path},
            stdout=self._output,
            stderr=subprocess.STDOUT,
        )

    @property
    def log(self):
        return Path(self._output.name).read_text(errors="replace")

    def signal(self, number):
        self.popen.send_signal(number)

    def memory_mb(self):
        """Private memory. Shared pages come and go with other participants on the network."""
        resident, shared = Path(f"/proc/{self.popen.pid}/statm").read_text().split()[1:3]
        return (int(resident) - int(shared)) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def cpu_seconds(self):
        """Of all its threads, the middleware's too."""
        return time.clock_gettime((~self.popen.pid << 3) | 2)  # Linux's clock_getcpuclockid.

    def stop(self, number=SIGTERM):
        self.signal(SIGCONT)
        self.signal(number)
        try:
            return self.popen.wait(PATIENCE)
        finally:
            self.popen.kill()

    def close(self):
        self.stop()
        self._output.close()


class Recorder:
    """Every message on a topic. They queue in the middleware until somebody looks."""

    def __init__(self, subscription):
        self._subscription = subscription
        self.raw = []
        self._messages = []

    def collect(self):
        subscription = self._subscription
        while delivery := subscription.handle.take_message(subscription.msg_type, True):
            self.raw.append(delivery)

    @property
    def messages(self):
        self.collect()
        kind, fresh = self._subscription.msg_type, self.raw[len(self._messages) :]
        self._messages += [deserialize_message(data, kind) for data, _ in fresh]
        return list(self._messages)

    @property
    def last(self):
        self.collect()
        kind = self._subscription.msg_type
        return deserialize_message(self.raw[-1][0], kind) if self.raw else None

    def __len__(self):
        self.collect()
        return len(self.raw)

    def clear(self):
        self.collect()
        self.raw, self._messages = [], []

    def drain(self):
        """The messages so far, with their bytes. Unlike reading and clearing, it loses none."""
        drained = self.messages, self.raw
        self.raw, self._messages = [], []
        return drained


class Rig:
    """A node in a namespace of its own, with /tf, /clock and /diagnostics moved into it."""

    def __init__(self, network, *ros_arguments, program=NODE, **settings):
        self.network = network
        self.namespace = f"/rig_{os.getpid()}_{next(_numbers)}"
        self.remaps = ["--ros-args", "-r", f"__ns:={self.namespace}"]
        for topic in ("tf", "tf_static", "clock", "diagnostics"):
            self.remaps += ["-r", f"/{topic}:={self.namespace}/{topic}"]
        values = [f"{name}:={value}" for name, value in settings.items()]
        given = [word for value in values for word in ("-p", value)]
        self.process = Process(network, *program, *self.remaps, *given, *ros_arguments)
        self._processes, self._recorders, self._clients = [self.process], [], {}
        options = {
            "namespace": self.namespace,
            "context": network.context,
            "start_parameter_services": False,
        }
        self.node = rclpy.create_node("tester", **options)
        self._caller = rclpy.create_node("caller", **options)
        self._executor = SingleThreadedExecutor(context=network.context)
        self._executor.add_node(self._caller)
        self._diagnostics = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self._processes:
            process.close()
        self._executor.shutdown()
        self._caller.destroy_node()
        self.node.destroy_node()

    @property
    def log(self):
        return self.process.log

    def spawn(self, *arguments):
        """Another process in the same namespace."""
        self._processes.append(Process(self.network, *arguments, *self.remaps))
        return self._processes[-1]

    def publisher(self, kind, topic, qos=RELIABLE, wait=True):
        publisher = self.node.create_publisher(kind, topic, qos)
        if wait:
            self.until(publisher.get_subscription_count, f"a subscriber to {topic}")
        return publisher

    def record(self, kind, topic, qos=None):
        subscription = self.node.create_subscription(
            kind, topic, lambda message: None, qos or QoSProfile(depth=4000)
        )
        self._recorders.append(Recorder(subscription))
        in_graph = partial(self.node.count_publishers, subscription.topic_name)  # All Humble has.
        self.until(getattr(subscription, "get_publisher_count", in_graph), f"a sender of {topic}")
        return self._recorders[-1]

    def until(self, condition, what="the condition", meanwhile=None, every=0.01):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert self.process.popen.poll() is None, f"the node exited:\n{self.log}"
            assert time.monotonic() < deadline, f"never saw {what}:\n{self.log}"
            if meanwhile:
                meanwhile()
            self.sleep(every)
        return result

    def until_count(self, recorder, more):
        """Let `more` further messages come, however long a busy machine takes over them."""
        count = len(recorder) + more
        self.until(lambda: len(recorder) >= count, f"{more} more messages")

    def until_logged(self, text, **options):
        self.until(lambda: text in self.log, f"{text!r} in the log", **options)

    def sleep(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, 0.1))
            for recorder in self._recorders:
                recorder.collect()

    def diagnosis(self, accept=lambda report: True, **options):
        """The next report that `accept` takes, as a dict of its values, level and message."""
        if self._diagnostics is None:
            self._diagnostics = self.record(DiagnosticArray, "diagnostics")
        self._diagnostics.clear()

        def accepted():
            for message in self._diagnostics.messages:
                status = message.status[0]
                report = {item.key: item.value for item in status.values}
                if accept(report := report | {"level": status.level, "message": status.message}):
                    return report

        return self.until(accepted, "that diagnosis", **options)

    def call(self, name):
        assert self.request(Trigger, name, Trigger.Request()).success

    def get(self, *names):
        request = GetParameters.Request(names=names)
        values = self.request(GetParameters, "get_parameters", request).values
        return dict(zip(names, map(parameter_value_to_python, values), strict=True))

    def set(self, **values):
        parameters = [Parameter(k, value=v).to_parameter_msg() for k, v in values.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        return self.request(SetParametersAtomically, "set_parameters_atomically", request).result

    def request(self, kind, name, request):
        if name not in self._clients:
            self._clients[name] = self._caller.create_client(kind, f"quat_interp/{name}")
        self.until(self._clients[name].service_is_ready, f"the service {name}")
        future = self._clients[name].call_async(request)
        self._executor.spin_until_future_complete(future, PATIENCE)
        assert future.done(), f"{name} gave no answer:\n{self.log}"
        return future.result()
