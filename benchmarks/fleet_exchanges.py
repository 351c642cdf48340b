"""One of the processes of a bare exchange: each round, it sends some bytes and waits for all.

`python -m benchmarks.fleet_exchanges zenoh|tuned|rclpy INDEX ROBOTS BYTES ROUNDS PORT` prints the
seconds from its first round to its last.
"""

import array
import os
import struct
import sys
import threading
import time

_TAG = struct.Struct("<HI")  # sender, round


def over_zenoh(take, play, station):
    """The fleet's own Zenoh settings, and the least that a callback can do for each sample."""
    from nashfleet.fleet.transport import opened

    asleep = threading.Lock()

    def receive(sample):
        if take(sample.payload.to_bytes()) and asleep.locked():
            asleep.release()

    with opened(station, receive) as send:
        play(send, lambda: asleep.acquire(timeout=0.25))


def over_tuned_zenoh(take, play, station):
    """The same, with Zenoh's threads kept in Python as a robot keeps them."""
    from nashfleet.fleet.transport import keep_thread_state

    def kept(data):
        if is_done := take(data):
            keep_thread_state()
        return is_done

    over_zenoh(kept, play, station)


def over_rclpy(take, play, station):
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from std_msgs.msg import UInt8MultiArray

    rclpy.init()
    node, executor = rclpy.create_node(f"robot{station.number}"), SingleThreadedExecutor()
    executor.add_node(node)
    publisher, came = node.create_publisher(UInt8MultiArray, "rounds", 50), []

    def receive(message):
        came.append(take(message.data.tobytes()))

    def wait():
        came.clear()
        executor.spin_once(timeout_sec=0.25)
        return bool(came)

    node.create_subscription(UInt8MultiArray, "rounds", receive, 50)
    play(lambda data: publisher.publish(UInt8MultiArray(data=array.array("B", data))), wait)


def main(way, index, robots, size, rounds, port):
    from nashfleet.fleet.network import Network

    newest, padding, round = [0] * robots, bytes(size - _TAG.size), 0
    newest[index] = rounds + 2

    def take(data):
        sender, sent = _TAG.unpack_from(data)
        newest[sender] = max(newest[sender], sent)
        return min(newest) >= round

    def play(send, wait):
        nonlocal round
        for round in range(1, rounds + 2):  # the first is for finding each other
            send(data := _TAG.pack(index, round) + padding)
            while min(newest) < round:
                if not wait():
                    send(data)
            if round == 1:
                started = time.perf_counter()
        print(time.perf_counter() - started, flush=True)
        sys.stdin.read()
        os._exit(0)

    station = Network(port).station([f"r{n}" for n in range(robots)], index)
    {"zenoh": over_zenoh, "tuned": over_tuned_zenoh, "rclpy": over_rclpy}[way](take, play, station)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
