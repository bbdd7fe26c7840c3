"""A Locust user that speaks a game server's wire format through gamewire's own client."""
from .client import Client, GamewireError, Packet
from .user import GamewireUser

__all__ = ["Client", "GamewireError", "GamewireUser", "Packet"]
