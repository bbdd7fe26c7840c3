"""Answers each packet with its bytes reversed, framed by the Twisted protocol that is named."""
import sys

from twisted.internet import protocol, reactor
from twisted.protocols import basic


class Reverse(getattr(basic, sys.argv[1])):
    MAX_LENGTH = 1 << 24

    def stringReceived(self, body):
        self.sendString(body[::-1])


print(reactor.listenTCP(0, protocol.Factory.forProtocol(Reverse), interface="127.0.0.1").getHost().port, flush=True)
reactor.run()
