"""Runs a command beside a link that loses and delays real packets, TCP and UDP alike.

    unshare --user --map-root-user --net python3 lossy_link.py LOSS_PERCENT ROUND_TRIP_MS COMMAND...

Whatever is sent to FAR comes back from there to NEAR, half a round trip later. So a server that listens on
NEAR is reached at FAR, and each packet crosses the link once. It must run in a network namespace of its own.
"""

import collections
import fcntl
import os
import random
import select
import socket
import struct
import subprocess
import sys
import time

NEAR, FAR = "10.9.0.1", "10.9.0.2"
TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x0001, 0x1000
LONGEST_RUN_SECONDS = 3600


def main():
    loss, delay = float(sys.argv[1]) / 100, float(sys.argv[2]) / 2000
    if subprocess.check_output(["ip", "-oneline", "link", "show", "up"]):
        sys.exit("this is no new network namespace; start it with unshare --net")
    tun = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tun, TUNSETIFF, struct.pack("16sH22x", b"lossy", IFF_TUN | IFF_NO_PI))
    for words in ("link set lo up", f"address add {NEAR} peer {FAR} dev lossy", "link set lossy up"):
        subprocess.run(["ip", *words.split()], check=True)

    command = subprocess.Popen(sys.argv[3:], env={**os.environ, "NEAR": NEAR, "FAR": FAR})
    luck, flying = random.Random(1), collections.deque()
    end = time.monotonic() + LONGEST_RUN_SECONDS
    while command.poll() is None and time.monotonic() < end:
        wait = max(0, flying[0][0] - time.monotonic()) if flying else 0.1
        if select.select([tun], [], [], wait)[0]:
            packet = os.read(tun, 65536)
            if packet[16:20] == socket.inet_aton(FAR) and luck.random() >= loss:
                # Swapping the addresses changes no checksum.
                turned = packet[:12] + packet[16:20] + packet[12:16] + packet[20:]
                flying.append((time.monotonic() + delay, turned))
        while flying and flying[0][0] <= time.monotonic():
            os.write(tun, flying.popleft()[1])
    command.terminate()
    sys.exit(command.wait())


main()
