from typing import Optional, Sequence

from locust import User
from locust.env import Environment

from .client import Client, GamewireError


class GamewireUser(User):
    """Connects to `host` when it starts. Each operation of `self.client` goes into Locust's statistics."""

    abstract = True
    layout = "gamewire"
    timeout: float = 10
    hmac_key: Optional[bytes] = None
    ca_file: Optional[str] = None
    headers: Sequence[str] = ()
    websocket_protocols: Optional[str] = None
    websocket_text = False

    def __init__(self, environment: Environment) -> None:
        super().__init__(environment)  # type: ignore[no-untyped-call]
        self.client = Client(self._report, self.layout, timeout=self.timeout, hmac_key=self.hmac_key,
                             ca_file=self.ca_file, headers=self.headers, websocket_protocols=self.websocket_protocols,
                             websocket_text=self.websocket_text)

    def on_start(self) -> None:
        if not self.host:  # Locust's exit code ignores what on_start raises
            error = GamewireError("there is no host; give Locust one, such as --host tcp://localhost:4000")
            self._report("connect", "connect", None, 0, error)
            raise error
        self.client.connect(self.host)

    def run(self) -> None:  # type: ignore[misc]
        try:
            super().run()  # type: ignore[no-untyped-call]
        finally:  # Locust skips on_stop when on_start fails
            self.client.close()

    def _report(self, kind: str, name: str, milliseconds: Optional[float], size: int,
                error: Optional[GamewireError]) -> None:
        self.environment.events.request.fire(request_type=kind, name=name, response_time=milliseconds,
                                             response_length=size, exception=error, context=self.context())
