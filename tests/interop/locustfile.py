import os

import until  # noqa: F401
from gamewire_locust import GamewireUser
from locust import constant, task


class Player(GamewireUser):
    layout = "leaf"
    ca_file = os.environ.get("GAME_CA")
    timeout = 20
    wait_time = constant(0.05)

    def on_start(self):
        super().on_start()
        assert self.client.receive(1, name="welcome").body == b"hello"
        self.client.set_heartbeat(23, interval=1)

    @task
    def play(self):
        self.client.send(5, b"move")
        assert self.client.request(100, b"a\0b", reply=101) == (101, b"o\0k")
        assert self.client.request(7, b"x\0y", name=f"worker {os.getpid()}") == (7, b"x\0y")
